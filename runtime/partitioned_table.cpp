#include "base/errors.hpp"
#include "base/json_text.hpp"
#include "operators/partition/partitions.hpp"
#include "runtime/connect_filters.hpp"
#include "runtime/recording.hpp"

#include <tickgraph/partitioned_table.hpp>

#include <fmt/ranges.h>

namespace tickgraph {
namespace {

void inspect(const Handle& handle, const std::function<void(const Partitions&)>& read) {
  handle.inspect("reading a partitioned table",
                 [&](const TableData& table, auto) { read(Partitions::of(table)); });
}

Table constituent_of(const HandlePtr& partitioned, const std::string& key) {
  Engine& engine = *partitioned->engine;
  const NodePtr node = engine.new_node("get_constituent", R"({"key":)" + json_string(key) + "}");
  node->followed_key = key;
  // JSON may not keep every byte of the key.
  return Table(engine.derive(
      node, {&partitioned, 1},
      [&](auto tables) { return make_constituent(engine.environment(), tables[0], key); },
      {{"key", Value::bytes(key)}}));
}

/// The steps as JSON, and all their parameters under names that tell the steps apart.
std::pair<std::string, Params> describe(const Recipe& recipe) {
  std::string steps;
  Params params;
  for (const RecipeStep& step : recipe) {
    steps += fmt::format(R"({}{{"{}":{},"inputs":[{}]}})", steps.empty() ? "" : ",",
                         step.kind->name, step.arguments.to_json(), fmt::join(step.inputs, ","));
    for (const auto& [name, value] : step.params) {
      params[fmt::format("{}.{}", &step - recipe.data(), name)] = value;
    }
  }
  return {R"({"steps":[)" + steps + "]}", params};
}

} // namespace

PartitionedTable Table::partition_by(const Strings& by, bool drop_keys) const {
  Engine& engine = *handle_->engine;
  const Arguments arguments(find_operation("partition_by").parameters,
                            Argument::Named{{"by", by}, {"drop_keys", Value(drop_keys)}});
  return PartitionedTable(engine.derive(
      engine.new_node("partition_by", arguments.to_json()), {&handle_, 1}, [&](auto tables) {
        return make_partition_by(engine.environment(), tables[0], by, drop_keys);
      }));
}

PartitionedTable::operator Referent() const { return Table(handle_); }

std::vector<std::string> PartitionedTable::key_columns() const {
  std::vector<std::string> names = handle_->node->schema.names();
  names.pop_back();
  return names;
}

Schema PartitionedTable::constituent_schema() const {
  Schema schema;
  inspect(*handle_, [&](const Partitions& partitions) { schema = partitions.model->schema; });
  return schema;
}

bool PartitionedTable::is_ticking() const { return Table(handle_).is_ticking(); }

PartitionedTable PartitionedTable::named(const std::string& name) const {
  Table(handle_).named(name);
  return *this;
}

std::string PartitionedTable::name() const { return handle_->node->name(); }

Table PartitionedTable::table() const {
  Engine& engine = *handle_->engine;
  return Table(engine.derive(engine.new_node("table"), {&handle_, 1}, [&](auto tables) {
    return make_key_table(engine.environment(), *tables[0]);
  }));
}

Table PartitionedTable::keys() const {
  return table().drop_columns(handle_->node->schema.names().back());
}

std::optional<Table> PartitionedTable::get_constituent(const Row& key) const {
  const Schema& schema = handle_->node->schema;
  if (key.size() != schema.size() - 1) {
    fail(ErrorKind::InvalidArgument,
         "get_constituent: a key has one value for each of the {} key columns, not {}",
         schema.size() - 1, key.size());
  }
  Row typed(key.size());
  for (std::size_t index = 0; index < key.size(); ++index) {
    try {
      typed[index] = key[index].to(schema[index].type);
    } catch (const Error& error) {
      throw with_context(fmt::format("get_constituent: key column '{}'", schema[index].name),
                         error);
    }
  }
  const std::string name = key_name(typed);
  bool is_present = false;
  inspect(*handle_, [&](const Partitions& all) { is_present = all.find(name) != nullptr; });
  return is_present ? std::optional(constituent_of(handle_, name)) : std::nullopt;
}

std::vector<Table> PartitionedTable::constituent_tables() const {
  std::vector<std::string> names;
  inspect(*handle_, [&](const Partitions& partitions) {
    names.reserve(partitions.keys->by_row.size());
    for (const auto& [row, id] : partitions.keys->by_row) {
      names.push_back(partitions.keys->by_id[id].name);
    }
  });
  std::vector<Table> tables;
  tables.reserve(names.size());
  for (const std::string& name : names) {
    tables.push_back(constituent_of(handle_, name));
  }
  return tables;
}

std::vector<std::size_t> PartitionedTable::constituent_sizes() const {
  std::vector<std::size_t> sizes;
  inspect(*handle_, [&](const Partitions& partitions) {
    sizes.reserve(partitions.keys->by_row.size());
    for (const auto& [row, id] : partitions.keys->by_row) {
      sizes.push_back(partitions.by_id[id].table->rows().size());
    }
  });
  return sizes;
}

PartitionedTable
PartitionedTable::transform(const std::function<Table(const Table&)>& function) const {
  if (!function) {
    fail(ErrorKind::InvalidArgument, "transform needs a function to call");
  }
  Engine& engine = *handle_->engine;
  Schema schema;
  Growth growth{};
  inspect(*handle_, [&](const Partitions& partitions) {
    schema = partitions.model->schema;
    growth = partitions.model->growth;
  });
  const Table argument = stand_in(engine, schema, growth, handle_->depth);
  Table result = function(argument);
  if (result.handle() == argument.handle()) {
    // A recipe has at least one step, and this one changes nothing.
    result = result.drop_columns({});
  }
  Recording recording(argument, result);
  const auto [json, params] = describe(recording.recipe);
  const NodePtr node = engine.new_node("transform", json);
  std::vector<HandlePtr> parents = std::move(recording.outside_tables);
  parents.insert(parents.begin(), handle_);
  return PartitionedTable(engine.derive(
      node, parents,
      [&](auto tables) {
        OperatorPtr made = make_transform(engine.environment(), tables, recording.recipe,
                                          engine.random_seed(*node));
        connect_filters(*made, *node, engine);
        return made;
      },
      params, result.handle()->depth - depth_of(parents)));
}

Table PartitionedTable::merge() const {
  Engine& engine = *handle_->engine;
  return Table(engine.derive(engine.new_node("merge"), {&handle_, 1}, [&](auto tables) {
    return make_merged_constituents(engine.environment(), tables[0]);
  }));
}

} // namespace tickgraph
