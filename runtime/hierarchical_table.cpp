#include "operators/operations.hpp"
#include "operators/partition/hierarchy.hpp"
#include "runtime/engine.hpp"

namespace tickgraph {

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
  const Arguments arguments(find_operation("rollup").parameters,
                            Argument::Named{{"aggs", aggs},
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

} // namespace tickgraph
