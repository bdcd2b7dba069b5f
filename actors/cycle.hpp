#pragma once

#include "actors/topology.hpp"

#include <queue>

namespace tickgraph {

/// Carries one cycle through a graph's nodes, so that each runs at most once and only after all
/// its parents. It lives in the graph actor, which passes it the nodes' answers.
class Cycle {
public:
  Cycle(Graph& graph, Topology& topology) : graph_(graph), topology_(topology) {}

  /// Cuts the input queue and starts the nodes that have work of their own by `wakes_until`.
  void begin(Instant time, Instant wakes_until, SteadyTime start);
  void on_stepped(message::Stepped& answer);
  void on_ended() { --ending_; }

  /// Whether a node has yet to answer.
  [[nodiscard]] bool is_running() const { return running_ + ending_ > 0; }
  [[nodiscard]] std::int64_t input_rows() const { return input_rows_; }
  /// Empty unless the runtime traces.
  [[nodiscard]] const std::vector<trace::Run>& runs() const { return runs_; }
  /// Whether the trace was on when the cycle began.
  [[nodiscard]] bool is_traced() const { return is_traced_; }

private:
  void wake(Vertex& vertex, SteadyTime now);
  void wake_followers(const Vertex& partitioned, SteadyTime now);
  void advance(SteadyTime now);
  void dispatch(Vertex& vertex, SteadyTime now);
  void record(Vertex& vertex, const message::Stepped& answer);
  void tell(const Vertex& vertex, NodeMessage&& message) const;

  Graph& graph_;
  Topology& topology_;
  Instant time_{};
  std::int64_t input_rows_ = 0;

  using Waiting = std::tuple<std::size_t, TableId, Vertex*>;
  /// Woken nodes, shallowest first.
  std::priority_queue<Waiting, std::vector<Waiting>, std::greater<>> waiting_;
  std::vector<std::size_t> running_by_depth_;
  /// No running node is above this depth.
  std::size_t top_depth_ = 0;
  std::size_t running_ = 0;
  std::size_t ending_ = 0;
  std::vector<Vertex*> woken_;
  std::vector<Vertex*> to_end_;
  bool is_traced_ = false;
  std::vector<trace::Run> runs_;
};

} // namespace tickgraph
