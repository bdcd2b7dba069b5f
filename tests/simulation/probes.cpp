#include "tests/simulation/probes.hpp"

#include "tests/harness/hierarchy_twins.hpp"

#include <tickgraph/data_index.hpp>

namespace tickgraph::harness {

Probe follow(const Table& table, Picker& pick) {
  return [follower = std::make_shared<Follower>(table), &random = pick.random](const Frame& rows) {
    if (random.one_in(3)) {
      require_equal("a queued listener's copy", follower->catch_up(), rows);
    }
  };
}

Probe look_up(const Table& table, Picker& pick) {
  const Strings keys = pick.some(is_indexable, 1, 2);
  return [index = data_index(table, keys), keys](const Frame& rows) {
    const std::vector<std::size_t> columns = indexes_of(rows.schema, keys);
    std::map<Row, Row, RowLess> groups;
    for (std::size_t row = 0; row < rows.rows.size(); ++row) {
      groups[harness::pick(rows.rows[row], columns)].emplace_back(rows.keys[row]);
    }
    const Frame entries = read(index.table().snapshot());
    require(entries.rows.size() == groups.size(), "the index has {} of {} keys",
            entries.rows.size(), groups.size());
    for (std::size_t entry = 0; entry < entries.rows.size(); ++entry) {
      const Row& row = entries.rows[entry];
      const Row key(row.begin(), row.end() - 1);
      require(row.back().as_vector() == groups[key], "the index has other rows for a key");
      require(index.lookup(key) == entries.keys[entry], "a lookup misses its row");
    }
  };
}

Probe walk_tree(const Table& table, Picker& pick) {
  const std::string number = pick.one(is_addable_integer);
  // Few ids, so that most parents exist, and some rows form loops.
  const Table nodes = table
                          .view({fmt::format("Node = {} % 15", number),
                                 fmt::format("Above = {0} % 4 == 0 ? null : {0} % 17", number)})
                          .last_by("Node");
  const bool promotes = pick.random.one_in(2);
  return [=, tree = nodes.tree("Node", "Above", promotes), &random = pick.random](const Frame&) {
    const std::vector<Row> rows = nodes.snapshot().batch().rows();
    const Expansion expansion = any_expansion(random, rows, 1);
    require_nodes(tree.snapshot(expansion), naive_tree(rows, expansion, promotes));
  };
}

Probe walk_rollup(const Table& table, Picker& pick) {
  const std::string number = pick.one(is_addable_integer);
  const Strings by = pick.some(
      [&](const Field& field) { return is_discrete(field) && field.name != number; }, 2, 2);
  const Table leaves = table.view({by[0], by[1], number});
  const bool with_rows = pick.random.one_in(2);
  return [=, rollup = leaves.rollup({agg::sum(number), agg::count("Rows")}, by, with_rows),
          twin = NaiveRollup(), &random = pick.random](const Frame&) mutable {
    const std::vector<Row> rows = leaves.snapshot().batch().rows();
    const Expansion expansion = any_expansion(random, rows, 2);
    twin.follow(rows);
    require_nodes(rollup.snapshot(expansion), twin.outline(expansion, with_rows));
  };
}

} // namespace tickgraph::harness
