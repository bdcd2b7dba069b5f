#pragma once

#include "actors/graph.hpp"

#include <tickgraph/outlook.hpp>

#include <variant>

// The whole protocol. Messages carry handles to immutable deltas, never rows.

namespace tickgraph {

/// The graph's record of a node, which only the graph actor looks into.
struct Vertex;

namespace message {

struct Turn {
  Vertex* vertex;
  std::int64_t step;
  Instant time;
};

// To a node. It answers the first three with `Stepped`.

/// For a node with work of its own: rows waiting, or a wake time that has come.
struct CycleStart {
  Turn turn;
  std::vector<Edit> edits;
};
/// Sent once nothing above the node can still run in this cycle.
struct Delta {
  Turn turn;
  /// The graph holds these until the node has answered.
  std::span<const DeltaPtr> parents;
};
struct ParentFailed {
  Turn turn;
  Error error;
};
/// Gives previous values back to the recyclers. Answered with `Ended`.
struct CycleEnd {};
/// Refused once the count has been zero.
struct Retain {
  Reply reply;
};
struct Release {
  Reply reply;
};
/// The graph has unlinked the node, which now releases its parents and quits.
struct Unlinked {
  Reply reply;
};

// To a graph.

struct Stepped {
  Vertex* vertex;
  /// Null if nothing changed.
  DeltaPtr delta{};
  std::optional<Error> failure{};
  Wake wake{};
  bool needs_cycle_end = false;
  int thread = 0;
  SteadyTime start{};
  SteadyTime end{};
};
struct Ended {};

// The graph takes the rest only between cycles. Pointers lead into the frame of the waiting caller.

struct Create {
  const NodePlan* plan;
  /// The counts on the ticking parents, which the new node takes over.
  std::vector<Reference>* references;
  bool may_reuse;
  /// The node that serves: the plan's, or a reused one.
  NodePtr* node;
  TablePtr* static_table;
  Reply reply;
};
struct Inspect {
  std::string_view what;
  const std::function<void(const GraphView&)>* read;
  Reply reply;
};
/// From a node whose count has reached zero.
struct Retire {
  TableId node;
  Reply reply;
};
struct RunCycle {
  std::optional<Instant> time;
  Reply reply;
};
struct Flush {
  Reply reply;
};
/// From the wall clock's timer.
struct Tick {};
/// From a writer, to a graph that cycles on input.
struct InputArrived {};
/// From the simulated clock, to a graph that has had no cycle: the time of its first loads.
struct ClockStart {
  Instant time;
};
/// From the simulated clock: no node wakes for a later time, until this is `Wake::never` again.
struct Halt {
  Instant time;
};
struct Stop {
  Reply reply;
};

// To the recycler coordinator, which also takes `Stop`.

struct GraphStarted {
  bool is_simulated;
};
struct CycleStarted {
  std::int64_t graph;
  Duration period;
  Instant time;
  SteadyTime start;
};
struct GraphStopped {
  std::int64_t graph;
  bool is_simulated;
};

} // namespace message

// All that each kind of actor can receive.

using NodeMessage =
    std::variant<message::CycleStart, message::Delta, message::ParentFailed, message::CycleEnd,
                 message::Retain, message::Release, message::Unlinked>;
using GraphMessage =
    std::variant<message::Stepped, message::Ended, message::Create, message::Inspect,
                 message::Retire, message::RunCycle, message::Flush, message::Tick,
                 message::InputArrived, message::ClockStart, message::Halt, Pace, message::Stop>;
using CoordinatorMessage = std::variant<message::GraphStarted, message::CycleStarted,
                                        message::GraphStopped, message::Stop>;

} // namespace tickgraph
