#pragma once

#include "actors/cycle_times.hpp"
#include "actors/input_queue.hpp"
#include "actors/reference.hpp"
#include "actors/watchdog.hpp"
#include "operators/mirror/channel.hpp"

#include <tickgraph/update_graph.hpp>

namespace tickgraph {

class ActorSystem;

/// A parent of a new node: a static table, or a node of the graph.
struct Parent {
  TablePtr static_table;
  NodePtr node;
};

using MakeOperator = std::function<OperatorPtr(std::span<const TablePtr>)>;

/// How to make a node. `make` runs between cycles, and is given the parents' tables.
struct NodePlan {
  NodePtr node;
  std::vector<Parent> parents{};
  MakeOperator make{};
  /// If not empty, a child of the first ticking parent that was made with the same key serves
  /// instead.
  std::string memo_key{};
};

/// A new or a reused table, with its data if it turned out static.
struct Created {
  Reference reference;
  TablePtr static_table;
};

/// The graph as the host may read it between cycles.
class GraphView {
public:
  /// Throws if the node has failed or is not live.
  [[nodiscard]] virtual const TablePtr& table(const Node& node) const = 0;
  [[nodiscard]] virtual std::vector<TableStats> table_stats() const = 0;
  [[nodiscard]] virtual std::int64_t step() const = 0;

protected:
  ~GraphView() = default;
};

/// The host's side of a graph actor. Calls that wait throw `ErrorKind::WouldDeadlock` inside a
/// cycle, and `ErrorKind::Stopped` once the graph has stopped. Threads: any.
class Graph {
public:
  /// What the actor last published.
  struct Status {
    std::int64_t step = 0;
    bool is_updating = false;
    Instant time{};
    /// The earliest of its nodes' wakes, and whether any has finite input.
    Wake wake{};
    Instant wake_without_timers = Wake::never;
    /// Until the first cycle, the earliest wake of a node with finite input.
    Instant first_finite_wake = Wake::never;
  };

  /// A mirror to which changes are on their way.
  struct Expected {
    NodePtr inbox;
    Deliveries due;
  };

  Graph(std::shared_ptr<ActorSystem> owner, std::int64_t number, std::string graph_name,
        GraphOptions graph_options);

  Created create(const NodePlan& plan, const std::string& holder);
  void inspect(std::string_view what, const std::function<void(const GraphView&)>& read);
  /// Returns false if the queue is full and `if_full` refuses.
  bool push(Input edits, InputQueue::IfFull if_full);

  /// Runs one cycle of a manual graph, or of a simulated one at `time`.
  void step(std::optional<Instant> time);
  /// For a wall-clock or manual graph.
  void flush();
  void stop();

  /// Has the node woken in each cycle from the time of its first delivery on.
  void expect(const NodePtr& inbox, std::optional<Deliveries> due);
  [[nodiscard]] std::vector<Expected> expected() const;

  /// What a wall clock shows, or else the time of the last cycle to start.
  [[nodiscard]] Instant now() const;
  [[nodiscard]] Status status() const;
  [[nodiscard]] GraphStats stats() const;
  [[nodiscard]] bool is_stopped() const { return stopped_; }
  /// Whether it has stopped, and no call to the host can still be under way.
  [[nodiscard]] bool is_silent() const { return is_silent_; }
  [[nodiscard]] Error stopped_error() const;

  const std::shared_ptr<ActorSystem> system;
  const std::int64_t id;
  const std::string name;
  const GraphOptions options;
  InputQueue input;
  std::shared_ptr<const Mailbox> mailbox;

private:
  friend class GraphActor;

  template <class Make> void ask(std::string_view what, Make make);

  [[nodiscard]] Instant wall_time() const;

  const SteadyTime started_ = steady_now();
  mutable std::mutex mutex_;
  std::map<TableId, Expected> expected_;
  std::atomic<bool> expects_any_ = false;
  Status status_;
  CycleTimes times_;
  /// Null unless the host wants to hear of overruns.
  std::unique_ptr<Watchdog> watchdog_;
  std::atomic<bool> stopped_ = false;
  std::atomic<bool> is_silent_ = false;
  /// Whether a message about new input is on its way.
  std::atomic<bool> poked_ = false;
};

} // namespace tickgraph
