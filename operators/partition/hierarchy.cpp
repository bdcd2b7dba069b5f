#include "operators/partition/hierarchy.hpp"

#include "base/errors.hpp"

#include <set>

namespace tickgraph {
namespace {

using Nodes = std::span<const Outline::Node>;

/// The values that one column has for up to `block_rows` nodes.
Chunk read_nodes(const Outline& outline, Nodes nodes, std::size_t column, Type type) {
  std::vector<Chunk> parts;
  std::vector<std::uint32_t> places(nodes.size());
  std::uint32_t next_place = 0;
  for (std::uint32_t level = 0; level < outline.tables.size(); ++level) {
    std::vector<RowKey> rows;
    for (std::size_t index = 0; index < nodes.size(); ++index) {
      if (nodes[index].level == level) {
        rows.push_back(nodes[index].row);
        places[index] = next_place++;
      }
    }
    if (rows.empty()) {
      continue;
    }
    const ColumnPtr& source = outline.tables[level]->columns[column];
    const Chunk values = source ? source->read(Keys(rows), Version::Current)
                                : Chunk::repeat(Value::null(type), rows.size());
    parts.push_back(values.type() == type
                        ? values
                        : Chunk::of(type, Column("narrower", values.type(), {values}).values()));
  }
  return Chunk::concat(type, parts).take(places);
}

} // namespace

Array<KeyTable::Id> ids_of(const KeyReader& reader, const KeyTable& keys,
                           std::span<const RowKey> rows) {
  Array<KeyTable::Id> ids(rows.size());
  for_each_part(Keys::ascending(rows),
                [&](Keys part, std::size_t offset) { reader.find(keys, part, &ids[offset]); });
  return ids;
}

KeyTable::Id Hierarchy::id_of(const KeyTable& keys, std::span<const Value> key) const {
  std::vector<Chunk> values;
  values.reserve(key.size());
  for (const Value& value : key) {
    const Field& field = shape_.schema[shape_.schema.index_of(shape_.key_columns[values.size()])];
    try {
      values.push_back(Chunk::of(field.type, {&value, 1}));
    } catch (const Error& error) {
      throw with_context(fmt::format("a node to expand, column '{}'", field.name), error);
    }
  }
  Id id = 0;
  keys.find(values, 1, &id);
  return id;
}

Outline Hierarchy::outline(const Expansion& expansion) const {
  std::set<NodeId> chosen;
  for (const Row& key : expansion.nodes) {
    for_each_on_path(key, [&](NodeId node) { return chosen.insert(node).second; });
  }

  struct Visit {
    std::uint32_t level;
    Array<RowKey> rows;
    std::vector<Children> children;
    std::size_t next = 0;
  };
  // A tree may be too deep for recursion.
  std::vector<Visit> path;
  const auto enter = [&](std::uint32_t level, Array<RowKey> rows) {
    std::vector<Children> children = children_of(level, rows);
    path.push_back({level, std::move(rows), std::move(children)});
  };
  Outline outline;
  for (enter(0, roots().keys()); !path.empty();) {
    Visit& visit = path.back();
    if (visit.next == visit.rows.size()) {
      path.pop_back();
      continue;
    }
    const std::size_t depth = path.size() - 1;
    const Children* children = visit.children.empty() ? nullptr : &visit.children[visit.next];
    const bool has_children = children != nullptr && children->rows->size() > 0;
    const bool is_expanded =
        has_children && (depth < expansion.depth || chosen.contains(children->parent));
    outline.nodes.push_back({visit.rows[visit.next++], visit.level,
                             static_cast<std::int32_t>(depth), has_children, is_expanded});
    if (is_expanded) {
      Array<RowKey> rows(children->rows->size());
      children->rows->copy(0, rows.size(), rows.data());
      enter(children->parent.first, std::move(rows));
    }
  }

  for (const Level& level : levels_) {
    const TablePtr frozen = level.table->is_ticking() ? freeze(*level.table) : level.table;
    TableData shown{{}, {}, frozen->tracked};
    for (const std::optional<std::size_t>& column : level.columns) {
      shown.columns.push_back(column ? frozen->columns[*column] : nullptr);
    }
    outline.tables.push_back(std::make_shared<TableData>(std::move(shown)));
  }
  return outline;
}

Batch read_outline(const Outline& outline, const Schema& schema) {
  std::vector<Chunk> depths;
  std::vector<Chunk> states;
  std::vector<std::vector<Chunk>> values(schema.size());
  for (Nodes rest = outline.nodes; !rest.empty();) {
    const Nodes nodes = rest.first(std::min(rest.size(), block_rows));
    rest = rest.subspan(nodes.size());
    Chunk& depth = depths.emplace_back(Type::Int, nodes.size());
    Chunk& state = states.emplace_back(Type::Bool, nodes.size());
    for (std::size_t index = 0; index < nodes.size(); ++index) {
      depth.mutable_cells<std::int32_t>()[index] = nodes[index].depth;
      state.mutable_cells<std::int8_t>()[index] = nodes[index].is_expanded ? 1 : 0;
      if (!nodes[index].has_children) {
        state.set_null(index);
      }
    }
    for (std::size_t column = 0; column < schema.size(); ++column) {
      values[column].push_back(read_nodes(outline, nodes, column, schema[column].type));
    }
  }
  std::vector<Column> columns;
  columns.reserve(schema.size() + 2);
  columns.emplace_back(HierarchicalSnapshot::depth_column, Type::Int, std::move(depths));
  columns.emplace_back(HierarchicalSnapshot::expanded_column, Type::Bool, std::move(states));
  for (std::size_t column = 0; column < schema.size(); ++column) {
    columns.emplace_back(schema[column].name, schema[column].type, std::move(values[column]));
  }
  return Batch(std::move(columns));
}

void check_outline_names(const Schema& schema) {
  for (const char* name :
       {HierarchicalSnapshot::depth_column, HierarchicalSnapshot::expanded_column}) {
    if (schema.find(name)) {
      fail(ErrorKind::InvalidArgument, "its snapshots need the name '{}'; rename that column",
           name);
    }
  }
}

} // namespace tickgraph
