#pragma once

#include "actors/cycle_times.hpp"
#include "tools/trace/costs.hpp"
#include "tools/trace/peaks.hpp"

#include <optional>

namespace tickgraph::trace {

/// The part of a trace to look at. Times are those of the graphs' clocks, both ends included.
struct Selection {
  std::optional<Instant> from;
  std::optional<Instant> to;
  std::optional<std::string> graph;
  std::optional<std::int64_t> step;

  [[nodiscard]] bool has(Instant time) const {
    return from.value_or(time) <= time && time <= to.value_or(time);
  }
  [[nodiscard]] bool has(const Cycle& cycle) const {
    return has(cycle.time) && step.value_or(cycle.step) == cycle.step &&
           (!graph || *graph == cycle.graph);
  }
};

struct ExplainedCycle {
  Cycle cycle;
  Costs costs;
};

/// Overruns of one graph that follow each other closely.
struct Episode {
  Instant from;
  Instant to;
  std::int64_t first_step;
  std::int64_t last_step;
  /// By how much they fell behind in all.
  Duration lost{};
  std::int64_t overruns = 0;
  /// When the last of them ended.
  SteadyTime end{};
  /// Less the cycles that only caught up.
  Costs costs{};
};

struct GraphSummary {
  CycleTimes times;
  Duration target{};
  Duration late{};
  /// Of the cycle before the one at hand.
  SteadyTime previous_end = SteadyTime::min();
  /// Of all the cycles that did not overrun, selected or not.
  Costs normal;
  /// Every graph that is left after `Summary::finish` has one.
  std::optional<ExplainedCycle> slowest;
  std::optional<Episode> open_episode;
  /// The worst, in order of the time that they lost.
  std::vector<Episode> episodes;
  std::int64_t episode_count = 0;
  /// Each with its longest runs.
  Peaks<ExplainedCycle> timeline;
};

struct PoolTotals {
  /// The capacity and the blocks held are those of the last window.
  PoolStats stats;
  std::int64_t peak_capacity = 0;
};

/// Sums up a trace of any length in bounded memory.
class Summary {
public:
  explicit Summary(Selection selection) : selection_(std::move(selection)) {}

  void add(Record& record);
  /// Must follow the last record.
  void finish();

  Tables tables;
  std::map<std::string, GraphSummary> graphs;
  std::map<std::string, PoolTotals> pools;
  std::int64_t window_count = 0;
  /// Each with the time of the cycle that ended it.
  Peaks<std::pair<Instant, Window>> windows;
  std::vector<std::string> notes;

private:
  void add(const Window& window);
  void add_oldest_cycle();
  void add_selected(GraphSummary& graph, const Cycle& cycle);
  void thin_out_timelines(GraphSummary& grown);

  Selection selection_;
  RecentWork recent_;
  /// What held up a cycle may be recorded after it, so cycles wait here before they are judged.
  /// Each has the count of the recent work before it.
  std::deque<std::pair<Cycle, std::size_t>> pending_;
  std::size_t pending_runs_ = 0;
  std::size_t timeline_points_ = 0;
  Instant latest_time_{};
  std::map<std::string, Dropped> dropped_;
  std::int64_t failures_ = 0;
};

} // namespace tickgraph::trace
