#include "runtime/handle.hpp"

#include "base/errors.hpp"

namespace tickgraph {
namespace {

constexpr std::size_t deepest_table = 5000;

void check_has_rows(const Handle& table) {
  if (table.is_stand_in()) {
    fail(ErrorKind::InvalidArgument,
         "a table inside a transform stands for all constituents, and takes only operations that "
         "give a table; read, listen to or partition the transform's result instead");
  }
}

} // namespace

void Handle::inspect(std::string_view what,
                     const std::function<void(const TableData&, std::int64_t)>& read) const {
  check_has_rows(*this);
  if (static_table) {
    read(*static_table->data, 0);
    return;
  }
  node->graph->inspect(what, [&](const GraphView& view) { read(*view.table(*node), view.step()); });
}

std::shared_ptr<Graph> graph_of(std::span<const HandlePtr> tables) {
  const Node* first = nullptr;
  for (const HandlePtr& table : tables) {
    check_has_rows(*table);
    const Node& node = *table->node;
    if (node.graph && first != nullptr && node.graph != first->graph) {
      fail(ErrorKind::GraphConflict,
           "{} ticks in graph '{}' but {} in graph '{}'; to use them together, bring one into the "
           "other's graph with mirror",
           first->label(), first->graph->name, node.label(), node.graph->name);
    }
    first = first == nullptr && node.graph ? &node : first;
  }
  return first != nullptr ? first->graph : nullptr;
}

std::size_t depth_of(std::span<const HandlePtr> tables) {
  std::size_t depth = 0;
  for (const HandlePtr& table : tables) {
    depth = std::max(depth, table->depth);
  }
  return depth;
}

std::size_t depth_below(std::span<const HandlePtr> parents, std::size_t levels) {
  const std::size_t depth = depth_of(parents) + levels;
  if (depth > deepest_table) {
    fail(ErrorKind::InvalidArgument,
         "the table would be more than {} operations from its source, counting each view formula "
         "that reads another; store values with update, merge many tables in one call, or start "
         "again from a copy of the rows",
         deepest_table);
  }
  return depth;
}

} // namespace tickgraph
