#pragma once

#include "actors/messages.hpp"

#include <map>
#include <unordered_map>

namespace tickgraph {

struct Vertex {
  NodePtr node;
  /// Null once it has failed.
  TablePtr table;
  /// In the operator's order, with null for a static parent.
  std::vector<Vertex*> parents{};
  std::vector<Vertex*> children{};
  /// Of a partitioned table, the other children, by their `followed_key`.
  std::unordered_multimap<std::string_view, Vertex*> followers{};
  /// Greater than that of every parent.
  std::size_t depth = 0;
  std::optional<Error> failure{};
  Wake wake{};
  TableStats stats{};

  std::string memo_key{};
  /// Whether it equals a fresh build only until it first runs.
  bool depends_on_history = false;
  std::unordered_map<std::string_view, Vertex*> memo{};

  // For the cycle in progress.
  bool is_woken = false;
  SteadyTime ready_at{};
  std::vector<Edit> edits{};
  /// Its parents' deltas, if it has several parents.
  std::vector<DeltaPtr> inputs{};
  DeltaPtr delta{};
};

/// The nodes of one graph, their edges and their wake times. Edges change only between cycles.
class Topology final : public GraphView {
public:
  [[nodiscard]] Vertex* find(TableId id) const;
  /// Throws if the node has failed or is not live.
  [[nodiscard]] Vertex& usable(const Node& node) const;
  /// A live child of `parent` that was made with this key and equals a fresh build, if any.
  [[nodiscard]] static Vertex* reusable(const Vertex& parent, const std::string& memo_key);
  /// A node with no children, or null if there are no nodes.
  [[nodiscard]] Vertex* newest() const;

  Vertex& add(Vertex vertex);
  void remove(Vertex& vertex);

  void set_wake(Vertex& vertex, Wake wake);
  /// Calls `visit` for the nodes whose wake time has come, so quiet nodes cost nothing.
  void for_each_due(Instant time, const std::function<void(Vertex&)>& visit) const;
  void publish_wakes(Graph::Status& status) const;

  [[nodiscard]] const TablePtr& table(const Node& node) const override {
    return usable(node).table;
  }
  [[nodiscard]] std::vector<TableStats> table_stats() const override;
  [[nodiscard]] std::int64_t step() const override { return step_; }
  void next_step() { ++step_; }

private:
  /// A node's id is above those of its parents.
  std::map<TableId, std::unique_ptr<Vertex>> vertices_;
  std::map<std::pair<Instant, TableId>, Vertex*> wakes_;
  std::size_t finite_inputs_ = 0;
  std::int64_t step_ = 0;
};

} // namespace tickgraph
