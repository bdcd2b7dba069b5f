#include "runtime/recording.hpp"

#include "base/errors.hpp"
#include "operators/select/view_levels.hpp"

#include <map>

namespace tickgraph {
namespace {

TablePtr empty_table(const Engine& engine, const Schema& schema, Growth growth) {
  TableData table{schema, {}, std::make_shared<TrackedRows>(), growth};
  for (const Field& field : schema) {
    table.columns.push_back(
        std::make_shared<ArrayColumn>(field.type, Layout::Dense, engine.environment()->recyclers));
  }
  return std::make_shared<TableData>(std::move(table));
}

Table table_for(Engine& engine, const std::string& operation, Recorded recorded,
                std::size_t depth) {
  auto handle = std::make_shared<Handle>();
  handle->engine = engine.shared_from_this();
  handle->node = engine.new_node(operation);
  handle->node->schema = recorded.model->schema;
  handle->node->growth = recorded.model->growth;
  handle->depth = depth;
  handle->recorded = std::make_shared<Recorded>(std::move(recorded));
  return Table(std::move(handle));
}

/// An operator must hold no handle, which would keep the runtime alive from inside.
Argument without_handles(const Argument& argument) {
  if (const Argument::List* list = argument.list()) {
    Argument::List items(list->size());
    std::ranges::transform(*list, items.begin(), without_handles);
    return items;
  }
  if (const Argument::Named* named = argument.named()) {
    Argument::Named items = *named;
    for (auto& [name, item] : items) {
      item = without_handles(item);
    }
    return items;
  }
  return argument.table() != nullptr ? Argument(Table(nullptr)) : argument;
}

} // namespace

Table stand_in(Engine& engine, const Schema& schema, Growth growth, std::size_t depth) {
  return table_for(engine, "constituent", {empty_table(engine, schema, growth)}, depth);
}

Table record(const OperationKind& kind, const Operation& operation,
             std::vector<HandlePtr> parents) {
  Engine& engine = *(*std::ranges::find_if(parents, &Handle::is_stand_in))->engine;
  std::vector<TablePtr> models;
  models.reserve(parents.size());
  for (const HandlePtr& parent : parents) {
    models.push_back(parent->recorded
                         ? parent->recorded->model
                         : empty_table(engine, parent->node->schema, parent->node->growth));
  }
  RecipeStep step{&kind, {kind.parameters, without_handles(operation.arguments)}, operation.params};
  const std::size_t depth = depth_below(parents, levels_added_by(kind, step.arguments));
  TablePtr model =
      kind.make({models, step.arguments, step.params, engine.environment(), 0})->table();
  return table_for(engine, kind.name, {std::move(model), std::move(step), std::move(parents)},
                   depth);
}

Recording::Recording(const Table& argument, const Table& result) {
  // A stand-in's id is above those of its parents, so this order suits the steps.
  std::map<TableId, const Recorded*> steps;
  for (std::vector<HandlePtr> open = {result.handle()}; !open.empty();) {
    const HandlePtr table = std::move(open.back());
    open.pop_back();
    if (!table->recorded) {
      if (std::ranges::find(outside_tables, table) == outside_tables.end()) {
        outside_tables.push_back(table);
      }
    } else if (!table->recorded->step && table != argument.handle()) {
      fail(ErrorKind::InvalidArgument,
           "transform: its function uses the argument of another transform");
    } else if (table->recorded->step &&
               steps.emplace(table->node->id, table->recorded.get()).second) {
      open.insert(open.end(), table->recorded->parents.begin(), table->recorded->parents.end());
    }
  }
  if (!result.handle()->recorded) {
    fail(ErrorKind::InvalidArgument,
         "transform: its function must return a table made from its argument");
  }
  std::map<const Recorded*, std::size_t> numbers = {{argument.handle()->recorded.get(), 0}};
  for (const auto& [id, recorded] : steps) {
    RecipeStep& step = recipe.emplace_back(*recorded->step); // NOLINT(*-optional-access)
    for (const HandlePtr& parent : recorded->parents) {
      const auto outside = std::ranges::find(outside_tables, parent) - outside_tables.begin();
      step.inputs.push_back(parent->recorded ? numbers.at(parent->recorded.get())
                                             : 1 + static_cast<std::size_t>(outside));
    }
    numbers[recorded] = outside_tables.size() + recipe.size();
  }
}

} // namespace tickgraph
