#include "base/errors.hpp"
#include "operators/operations.hpp"
#include "operators/select/view_levels.hpp"
#include "runtime/connect_filters.hpp"
#include "runtime/recording.hpp"
#include "runtime/rows_data.hpp"

namespace tickgraph {

Argument::Argument(const Table& table) : content_(table.handle()) {}

const Schema& Table::schema() const { return handle_->node->schema; }

bool Table::is_ticking() const { return handle_->node->growth != Growth::Static; }

bool Table::is_blink() const { return handle_->node->growth == Growth::Blink; }

bool Table::is_append_only() const { return handle_->node->growth <= Growth::AppendOnly; }

Table Table::named(const std::string& name) const {
  handle_->node->set_name(name);
  handle_->engine->system().tracer->record(handle_->node->trace_record());
  return *this;
}

std::string Table::name() const { return handle_->node->name(); }

std::vector<FilterPlan> filter_plans(const Table& table) {
  return table.handle()->node->filter_plans;
}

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
  std::size_t size = 0;
  handle_->inspect("size", [&](const TableData& table, auto) { size = table.rows().size(); });
  return size;
}

Table Table::apply(const Operation& operation) const {
  const OperationKind& kind = find_operation(operation.name);
  std::optional<Arguments> arguments;
  std::vector<HandlePtr> parents = {handle_};
  std::size_t levels = 0;
  try {
    if (!kind.make) {
      fail(ErrorKind::InvalidArgument, "it gives no plain table, so it cannot be used here");
    }
    arguments.emplace(kind.parameters, operation.arguments);
    parents.insert(parents.end(), arguments->tables().begin(), arguments->tables().end());
    if (std::ranges::any_of(parents, &Handle::is_stand_in)) {
      return record(kind, operation, std::move(parents));
    }
    levels = levels_added_by(kind, *arguments);
  } catch (...) {
    throw with_context(kind.name, current_error());
  }
  Engine& engine = *handle_->engine;
  const NodePtr node = engine.new_node(kind.name, arguments->to_json());
  std::vector<std::string> labels(parents.size());
  std::ranges::transform(parents, labels.begin(),
                         [](const HandlePtr& parent) { return parent->node->label(); });
  const auto make = [&](std::span<const TablePtr> tables) {
    OperatorPtr made =
        engine.indexes().make(kind, {tables, *arguments, operation.params, engine.environment(),
                                     engine.random_seed(*node), labels});
    connect_filters(*made, *node, engine);
    return made;
  };
  HandlePtr result = engine.derive(node, parents, make, operation.params, levels);
  if (kind.name == "data_index") {
    engine.indexes().add(*result);
  }
  return Table(std::move(result));
}

} // namespace tickgraph
