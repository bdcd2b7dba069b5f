#pragma once

#include "tests/simulation/draws.hpp"

namespace tickgraph::harness {

/// Adds random tables to a network.
class Growth {
public:
  /// Sources grow to around `rows` rows.
  Growth(Runtime& runtime, const std::vector<UpdateGraph>& graphs, Network& network, Random& random,
         std::size_t rows);

  void add_source();
  /// Builds on some table. Throws `Unfit` if the draw does not fit it.
  void add_any();

private:
  using Test = std::function<bool(const Node&)>;

  /// Twins that take quadratic time need small inputs.
  [[nodiscard]] bool is_large() const { return rows_ > 500; }
  const UpdateGraph& any_graph() { return graphs_[random_.below(graphs_.size())]; }
  Picker picker(const Node& node) { return {random_, node.frame(), node.graph != nullptr}; }
  /// A table that can meet `node` in one operation; perhaps `node` itself.
  Node& partner(const Node& node, const Test& fits);
  Node& chain(Node& parent, const Steps& steps);

  void add_unary(Node& parent);
  void add_again(Node& twin);
  void add_join(Node& left);
  void add_as_of_join(Node& left);
  void add_index_table(Node& parent);
  void add_merge(Node& first);
  void add_partitions(Node& parent);
  void add_snapshots(Node& source);
  void add_time_window(Node& parent);
  void add_mirror(Node& sender);
  void add_loop(Node& parent);
  void add_trap(Node& parent);
  void add_probe(Node& node);

  Runtime& runtime_;
  const std::vector<UpdateGraph>& graphs_;
  Network& network_;
  Random& random_;
  std::size_t rows_;
  Schema schema_;
  int traps_ = 0;
};

} // namespace tickgraph::harness
