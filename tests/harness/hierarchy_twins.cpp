#include "tests/harness/hierarchy_twins.hpp"

#include <algorithm>
#include <numeric>

namespace tickgraph::harness {
namespace {

Row node(std::size_t depth, bool has_children, bool is_expanded, const Row& values) {
  Row row = {static_cast<int>(depth), has_children ? Value(is_expanded) : Value()};
  row.insert(row.end(), values.begin(), values.end());
  return row;
}

struct NaiveTree {
  std::vector<Row> rows;
  Expansion expansion;
  std::vector<Row> nodes{};

  [[nodiscard]] const Row* find(const Value& id) const {
    const auto found = std::ranges::find(rows, id, [](const Row& row) { return row[0]; });
    return id.is_null() || found == rows.end() ? nullptr : &*found;
  }

  [[nodiscard]] bool is_above_a_chosen_node(const Row& row) const {
    for (const Row& chosen : expansion.nodes) {
      const Row* at = find(chosen[0]);
      for (std::size_t steps = 0; at != nullptr && steps < rows.size(); ++steps) {
        if (at == &row) {
          return true;
        }
        at = find((*at)[1]);
      }
    }
    return false;
  }

  void add(const Row& row, std::size_t depth) {
    const auto is_child = [&](const Row& other) { return !row[0].is_null() && other[1] == row[0]; };
    const bool is_expanded = depth < expansion.depth || is_above_a_chosen_node(row);
    nodes.push_back(node(depth, std::ranges::any_of(rows, is_child), is_expanded, row));
    for (const Row& other : rows) {
      if (is_expanded && is_child(other)) {
        add(other, depth + 1);
      }
    }
  }

  std::vector<Row> outline(bool promote_orphans) {
    for (const Row& row : rows) {
      if (row[1].is_null() || (promote_orphans && find(row[1]) == nullptr)) {
        add(row, 0);
      }
    }
    return nodes;
  }
};

bool starts_with(const Row& row, const Row& key) {
  return row.size() >= key.size() && std::equal(key.begin(), key.end(), row.begin());
}

} // namespace

void require_nodes(const HierarchicalSnapshot& actual, const std::vector<Row>& expected) {
  const Schema schema = actual.rows.schema();
  std::vector<RowKey> positions(actual.rows.size());
  std::iota(positions.begin(), positions.end(), 0);
  require_equal("the nodes", {schema, actual.rows.rows(), positions},
                {schema, Batch(schema, expected).rows()});
}

Expansion any_expansion(Random& random, const std::vector<Row>& rows, std::size_t most_values) {
  Expansion some = random.one_in(3) ? Expansion::all() : Expansion{random.below(3)};
  for (std::size_t count = rows.empty() ? 0 : random.below(3); count > 0; --count) {
    some.nodes.push_back(random.pick(rows));
    some.nodes.back().resize(1 + random.below(most_values));
  }
  return some;
}

std::vector<Row> naive_tree(const std::vector<Row>& rows, const Expansion& expansion,
                            bool promote_orphans) {
  return NaiveTree{rows, expansion}.outline(promote_orphans);
}

void NaiveRollup::follow(const std::vector<Row>& rows) {
  rows_ = rows;
  std::erase_if(groups_, [&](const Row& key) { return rows_of(key).empty(); });
  for (const Row& row : rows) {
    for (const Row& key : {Row(), Row{row[0]}, Row{row[0], row[1]}}) {
      if (std::ranges::find(groups_, key) == groups_.end()) {
        groups_.push_back(key);
      }
    }
  }
}

std::vector<Row> NaiveRollup::outline(const Expansion& expansion, bool with_rows) const {
  std::vector<Row> nodes;
  if (!rows_.empty()) {
    add({}, expansion, with_rows, nodes);
  }
  return nodes;
}

std::vector<Row> NaiveRollup::rows_of(const Row& key) const {
  std::vector<Row> rows = rows_;
  std::erase_if(rows, [&](const Row& row) { return !starts_with(row, key); });
  return rows;
}

void NaiveRollup::add(const Row& key, const Expansion& expansion, bool with_rows,
                      std::vector<Row>& nodes) const {
  const std::vector<Row> rows = rows_of(key);
  Value sum;
  for (const Row& row : rows) {
    sum = row[2].is_null() ? sum : Value(row[2].as_long() + (sum.is_null() ? 0 : sum.as_long()));
  }
  Row values = key;
  values.resize(2);
  values.insert(values.end(), {sum, std::ssize(rows)});
  const bool is_expanded =
      key.size() < expansion.depth ||
      std::ranges::any_of(
          expansion.nodes,
          [&](const Row& chosen) { return starts_with(chosen, key) && !rows_of(chosen).empty(); });
  nodes.push_back(node(key.size(), key.size() < 2 || with_rows, is_expanded, values));
  for (const Row& child : is_expanded ? groups_ : std::vector<Row>()) {
    if (child.size() == key.size() + 1 && starts_with(child, key)) {
      add(child, expansion, with_rows, nodes);
    }
  }
  for (const Row& row : is_expanded && with_rows && key.size() == 2 ? rows : std::vector<Row>()) {
    nodes.push_back(node(3, false, false, {row[0], row[1], row[2], {}}));
  }
}

} // namespace tickgraph::harness
