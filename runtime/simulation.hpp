#pragma once

#include "actors/actor_system.hpp"

namespace tickgraph {

struct Pace;

/// The clock that a runtime's simulated graphs share. It runs their cycles in the order of their
/// times, and of their graphs' creation, and skips the cycles that have nothing to do.
class Simulation {
public:
  Simulation(ActorSystem& system, std::optional<Instant> start) : system_(system), start_(start) {}

  using BeforeCycle = std::function<void(Instant)>;

  void run_until(Instant time);
  /// Until no graph has finite input or rows waiting, and then until all deliveries are made.
  void run(const BeforeCycle& before_cycle = {});
  /// Until the rows that wait have had their cycle, and have passed each mirror.
  void deliver_added_rows();
  /// Until `graph` has had its next cycle, whether or not that has work.
  void step(Graph& graph);

  void expect_pace(const Pace& pace);
  /// Tells a simulated graph where the clock stands, if no cycle has told it yet.
  void prepare_load(const Graph& graph) const;
  /// The time of the cycle in progress, or else the earliest that the next can have.
  [[nodiscard]] Instant now() const;
  /// The simulated time if the runtime is a simulation, so that it stays repeatable.
  [[nodiscard]] Instant time_for_static_tables();
  /// The time at which the timers of `graph` stand still. Null unless it is simulated.
  [[nodiscard]] std::shared_ptr<const std::atomic<Instant>> halt_of(const Graph& graph) const {
    return graph.options.clock == Clock::Simulated ? halt_ : nullptr;
  }

private:
  using Graphs = std::vector<std::shared_ptr<Graph>>;

  template <class Run> void with_clock(std::string_view what, Run run);
  [[nodiscard]] Graphs simulated_graphs() const;
  [[nodiscard]] Instant next_cycle(const Graph& graph, Instant wanted) const;
  /// Runs the earliest cycle that has work, unless that is after `limit`.
  bool run_next(const Graphs& graphs, Instant limit, const BeforeCycle& before_cycle = {});
  void run_through(const Graphs& graphs, Instant limit, const BeforeCycle& before_cycle = {});
  /// Runs `work` while the timers stand still.
  template <class Work> void halted(const Graphs& graphs, Work work);

  /// The mirrors that have had deliveries in a drain, each with the last round in which it had.
  using Receivers = std::map<TableId, std::pair<int, std::string>>;
  /// Makes the deliveries that are on their way. Returns false if there are none.
  bool run_round(const Graphs& graphs, int round, Receivers& receivers,
                 const BeforeCycle& before_cycle = {});
  void drain(const Graphs& graphs, const BeforeCycle& before_cycle);

  ActorSystem& system_;
  std::optional<Instant> start_;
  std::shared_ptr<std::atomic<Instant>> halt_ = std::make_shared<std::atomic<Instant>>(Wake::never);
  std::mutex turn_;
  std::int64_t cycles_ = 0;
  std::atomic<bool> started_ = false;
  /// No cycle is earlier than this any more.
  std::atomic<Instant> floor_ = start_.value_or(Instant());
};

} // namespace tickgraph
