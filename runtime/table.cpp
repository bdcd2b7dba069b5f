#include "base/errors.hpp"
#include "operators/operations.hpp"
#include "runtime/engine.hpp"
#include "runtime/rows_data.hpp"
#include "storage/packed_vector.hpp"

namespace tickgraph {
namespace {

/// Equal for calls that do the same. Types count: 1 and 1.0 give different columns.
std::string memo_key(const Node& node, std::span<const HandlePtr> parents, const Params& params) {
  std::string key = node.operation + node.arguments_json;
  for (const HandlePtr& parent : parents) {
    key += fmt::format("@{}", parent->node->id);
  }
  for (const auto& [name, value] : params) {
    const std::string bytes = pack_vector(Chunk::of(value.type(), {&value, 1}));
    key +=
        fmt::format("|{}:{}:{}:{}:", name.size(), name, value.type().name(), bytes.size()) + bytes;
  }
  return key;
}

} // namespace

Argument::Argument(const Table& table) : content_(table.handle()) {}

const Schema& Table::schema() const { return handle_->node->schema; }

bool Table::is_ticking() const { return handle_->node->growth != Growth::Static; }

bool Table::is_blink() const { return handle_->node->growth == Growth::Blink; }

bool Table::is_append_only() const { return handle_->node->growth <= Growth::AppendOnly; }

Table Table::named(const std::string& name) const {
  handle_->node->set_name(name);
  if (Tracer* tracer = handle_->engine->system().tracer.get()) {
    tracer->record(handle_->node->trace_record());
  }
  return *this;
}

std::string Table::name() const { return handle_->node->name(); }

Snapshot Table::snapshot() const { return tickgraph::snapshot({*this})[0]; }

std::vector<Snapshot> snapshot(const std::vector<Table>& tables) {
  std::vector<HandlePtr> handles;
  handles.reserve(tables.size());
  for (const Table& table : tables) {
    handles.push_back(table.handle());
  }
  std::vector<Snapshot> snapshots;
  const auto take_all = [&](const GraphView* graph) {
    for (const HandlePtr& handle : handles) {
      const auto& fixed = handle->static_table;
      TablePtr table = fixed ? fixed->data : freeze(*graph->table(*handle->node));
      snapshots.emplace_back(all_rows(handle->engine->environment(), std::move(table)),
                             fixed ? 0 : graph->step());
    }
  };
  if (const auto graph = graph_of(handles)) {
    graph->inspect("snapshot", [&](const GraphView& view) { take_all(&view); });
  } else {
    take_all(nullptr);
  }
  return snapshots;
}

std::size_t Table::size() const {
  if (handle_->static_table) {
    return handle_->static_table->data->rows().size();
  }
  std::size_t size = 0;
  handle_->node->graph->inspect(
      "size", [&](const GraphView& view) { size = view.table(*handle_->node)->rows().size(); });
  return size;
}

Table Table::apply(const Operation& operation) const {
  const OperationKind& kind = find_operation(operation.name);
  try {
    Engine& engine = *handle_->engine;
    const Arguments arguments(kind.parameters, operation.arguments);
    const NodePtr node = engine.new_node(kind.name, arguments.to_json());
    std::vector<HandlePtr> parents = arguments.tables();
    parents.insert(parents.begin(), handle_);
    Strings labels;
    for (const HandlePtr& parent : parents) {
      labels.push_back(parent->node->label());
    }
    const auto make = [&](std::span<const TablePtr> tables) {
      return kind.make({tables, arguments, operation.params, engine.environment(),
                        engine.random_seed(*node), labels});
    };
    return Table(
        engine.create(node, nullptr, parents, make, memo_key(*node, parents, operation.params)));
  } catch (...) {
    throw with_context(kind.name, current_error());
  }
}

} // namespace tickgraph
