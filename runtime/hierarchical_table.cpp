#include "operators/operations.hpp"
#include "operators/partition/hierarchy.hpp"
#include "runtime/engine.hpp"
#include "storage/print.hpp"

#include <ostream>

namespace tickgraph {
namespace {

/// Deeper nodes show their depth as a number, so that their labels still fit.
constexpr std::size_t deepest_indent = 16;

/// The mark comes before the label, so that no text can pass for another depth.
std::string outline_entry(std::size_t depth, const Value& is_expanded, const std::string& label) {
  const char mark = is_expanded.is_null() ? '.' : is_expanded.as_bool() ? '-' : '+';
  return fmt::format("{:{}}{}{} {}", "", 2 * std::min(depth, deepest_indent),
                     depth > deepest_indent ? fmt::format("{} ", depth) : "", mark, label);
}

/// `rows` with the outline in place of the keys and of the two columns that it shows.
Batch with_outline(const HierarchicalSnapshot& snapshot, const Batch& rows) {
  const std::vector<std::string>& keys = snapshot.key_columns;
  std::string heading;
  std::vector<std::vector<Value>> labels;
  labels.reserve(keys.size());
  for (const std::string& key : keys) {
    heading += (heading.empty() ? "" : " / ") + key;
    labels.push_back(rows.column(key).values());
  }
  const std::vector<Value> depths = rows.column(HierarchicalSnapshot::depth_column).values();
  const std::vector<Value> states = rows.column(HierarchicalSnapshot::expanded_column).values();
  std::vector<std::string> entries(rows.size());
  for (std::size_t row = 0; row < entries.size(); ++row) {
    const auto depth = static_cast<std::size_t>(depths[row].as_long());
    const std::string label = !snapshot.is_rollup    ? cell_text(labels[0][row])
                              : depth == 0           ? "(total)"
                              : depth <= keys.size() ? cell_text(labels[depth - 1][row])
                                                     : "";
    entries[row] = outline_entry(depth, states[row], label);
  }
  std::vector<Column> columns = {Column(heading.empty() ? "(level)" : heading, entries)};
  for (const Column& column : std::span(rows.columns()).subspan(2)) {
    if (std::ranges::find(keys, column.name()) == keys.end()) {
      columns.push_back(column);
    }
  }
  return Batch(std::move(columns));
}

} // namespace

HierarchicalTable Table::tree(const std::string& id_col, const std::string& parent_col,
                              bool promote_orphans) const {
  Engine& engine = *handle_->engine;
  const Arguments arguments(find_operation("tree").parameters,
                            Argument::Named{{"id_col", Value(id_col)},
                                            {"parent_col", Value(parent_col)},
                                            {"promote_orphans", Value(promote_orphans)}});
  return HierarchicalTable(
      engine.derive(engine.new_node("tree", arguments.to_json()), {&handle_, 1}, [&](auto tables) {
        return make_tree(engine.environment(), tables[0], id_col, parent_col, promote_orphans);
      }));
}

HierarchicalTable Table::rollup(const std::vector<Aggregation>& aggs, const Strings& by,
                                bool include_constituents) const {
  return tickgraph::rollup(*this, aggs, by, include_constituents, {});
}

HierarchicalTable rollup(const Table& table, const std::vector<Aggregation>& aggs,
                         const Strings& by, bool include_constituents, const Params& params) {
  Engine& engine = *table.handle()->engine;
  Argument::List calls(aggs.size());
  std::ranges::transform(aggs, calls.begin(), [](const Call& call) {
    return Argument::Named{{call.name, call.arguments}};
  });
  const Arguments arguments(find_operation("rollup").parameters,
                            Argument::Named{{"aggs", calls},
                                            {"by", by},
                                            {"include_constituents", Value(include_constituents)}});
  const NodePtr node = engine.new_node("rollup", arguments.to_json());
  const auto make = [&](std::span<const TablePtr> tables) {
    return make_rollup(
        {tables, arguments, params, engine.environment(), engine.random_seed(*node)});
  };
  return HierarchicalTable(engine.derive(node, {&table.handle(), 1}, make, params));
}

HierarchicalTable::operator Referent() const { return Table(handle_); }

const Schema& HierarchicalTable::schema() const { return handle_->node->schema; }

bool HierarchicalTable::is_ticking() const { return Table(handle_).is_ticking(); }

HierarchicalTable HierarchicalTable::named(const std::string& name) const {
  Table(handle_).named(name);
  return *this;
}

std::string HierarchicalTable::name() const { return handle_->node->name(); }

HierarchicalSnapshot HierarchicalTable::snapshot(const Expansion& expansion) const {
  HierarchicalSnapshot snapshot;
  Outline outline;
  handle_->inspect("snapshot", [&](const TableData& table, std::int64_t step) {
    const Hierarchy& hierarchy = Hierarchy::of(table);
    outline = hierarchy.outline(expansion);
    snapshot = {{}, hierarchy.shape().key_columns, hierarchy.shape().is_rollup, step};
  });
  snapshot.rows = read_outline(outline, schema());
  return snapshot;
}

std::string to_string(const HierarchicalSnapshot& snapshot, const PrintOptions& options) {
  return print_ends(snapshot.rows.size(), options, [&](std::size_t first, std::size_t count) {
    return with_outline(snapshot, snapshot.rows.slice(first, count));
  });
}

std::ostream& operator<<(std::ostream& stream, const HierarchicalSnapshot& snapshot) {
  return stream << to_string(snapshot);
}

} // namespace tickgraph
