#pragma once

#include "tests/harness/frame.hpp"
#include "tests/harness/seeds.hpp"

#include <tickgraph/hierarchical_table.hpp>

/// The naive twins of trees and rollups, which give the rows of a snapshot.
namespace tickgraph::harness {

void require_nodes(const HierarchicalSnapshot& actual, const std::vector<Row>& expected);

/// All, or some depth with nodes that are the first values of some of `rows`.
Expansion any_expansion(Random& random, const std::vector<Row>& rows, std::size_t most_values);

/// Rows begin with their id and their parent.
std::vector<Row> naive_tree(const std::vector<Row>& rows, const Expansion& expansion,
                            bool promote_orphans);

/// A rollup of three columns by the first two, of the sum of the third and the count.
class NaiveRollup {
public:
  /// Call after each cycle, as groups keep the order in which they came.
  void follow(const std::vector<Row>& rows);
  [[nodiscard]] std::vector<Row> outline(const Expansion& expansion, bool with_rows) const;

private:
  [[nodiscard]] std::vector<Row> rows_of(const Row& key) const;
  void add(const Row& key, const Expansion& expansion, bool with_rows,
           std::vector<Row>& nodes) const;

  std::vector<Row> rows_;
  std::vector<Row> groups_;
};

} // namespace tickgraph::harness
