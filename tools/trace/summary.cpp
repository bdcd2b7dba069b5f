#include "tools/trace/summary.hpp"

#include <fmt/core.h>

#include <ranges>

namespace tickgraph::trace {
namespace {

constexpr std::size_t most_pending_cycles = 1024;
constexpr std::size_t most_pending_runs = 200'000;
constexpr std::size_t most_episodes = 100;
constexpr std::int64_t most_failures = 20;
// These bound the page.
constexpr std::size_t most_points_of_a_graph = 1024;
constexpr std::size_t most_points = 4096;
constexpr std::size_t most_runs_of_a_point = 32;
constexpr std::size_t kept_causes = 8;

/// An episode ends after this long without an overrun.
Duration calm_time(Duration target) {
  return std::max<Duration>(std::chrono::seconds(1), 5 * target);
}

void close_episode(GraphSummary& graph) {
  if (!graph.open_episode) {
    return;
  }
  ++graph.episode_count;
  Episode& episode = *graph.open_episode;
  episode.costs.keep_largest(kept_causes);
  const auto place =
      std::ranges::upper_bound(graph.episodes, episode.lost, std::greater(), &Episode::lost);
  graph.episodes.insert(place, std::move(episode));
  graph.episodes.resize(std::min(graph.episodes.size(), most_episodes));
  graph.open_episode.reset();
}

void add_overrun(GraphSummary& graph, const Cycle& cycle, const Costs& costs) {
  // A long cycle is no calm, although no other starts during it.
  if (const std::optional<Episode>& open = graph.open_episode;
      open && cycle.time > add_capped(open->to, calm_time(cycle.target) + cycle.late) &&
      // The target of a paced run is in real time, which its clock may outrun.
      (cycle.late == Duration() || cycle.start - cycle.late > open->end + 5 * cycle.target)) {
    close_episode(graph);
  }
  if (!graph.open_episode) {
    graph.open_episode = {cycle.time, cycle.time, cycle.step, cycle.step};
  }
  Episode& episode = *graph.open_episode;
  episode.to = add_capped(cycle.time, cycle.end - cycle.start);
  episode.last_step = cycle.step;
  episode.end = cycle.end;
  const Duration lost = costs.busy + costs.between + costs.waiting - cycle.target;
  if (++episode.overruns == 1 || lost > Duration()) {
    add_to(episode.lost, std::max(lost, Duration()));
    episode.costs.add(costs);
  }
}

ExplainedCycle abridged(ExplainedCycle explained) {
  std::vector<Run>& runs = explained.cycle.runs;
  if (runs.size() > most_runs_of_a_point) {
    std::ranges::sort(runs, std::greater(), [](const Run& run) { return run.end - run.start; });
    runs = {runs.begin(), runs.begin() + most_runs_of_a_point};
  }
  explained.costs.keep_largest(kept_causes);
  return explained;
}

} // namespace

void Summary::add(Record& record) {
  if (auto* cycle = std::get_if<Cycle>(&record)) {
    latest_time_ = cycle->time;
    pending_runs_ += cycle->runs.size();
    recent_.add(pending_.emplace_back(std::move(*cycle), recent_.count()).first);
  } else if (const auto* table = std::get_if<Table>(&record)) {
    tables.describe(*table);
  } else if (const auto* between = std::get_if<Between>(&record)) {
    recent_.add(*between);
  } else if (const auto* window = std::get_if<Window>(&record)) {
    add(*window);
  } else if (const auto* release = std::get_if<Release>(&record)) {
    tables.release(release->table);
  } else if (const auto* dropped = std::get_if<Dropped>(&record)) {
    const auto [all, is_first] = dropped_.emplace(dropped->graph, *dropped);
    all->second.last_step = dropped->last_step;
    add_to(all->second.records, is_first ? 0 : dropped->records);
  } else if (const auto* failure = std::get_if<Failure>(&record);
             failure != nullptr && ++failures_ <= most_failures) {
    notes.push_back(fmt::format("'{}' failed: {}", tables.name(failure->table), failure->message));
  }
  // A cycle is judged while the work around it is still remembered.
  while (!pending_.empty() &&
         (pending_.size() > most_pending_cycles || pending_runs_ > most_pending_runs ||
          recent_.count() - pending_.front().second > RecentWork::capacity / 2)) {
    add_oldest_cycle();
  }
}

void Summary::finish() {
  while (!pending_.empty()) {
    add_oldest_cycle();
  }
  std::erase_if(graphs, [](const auto& entry) { return !entry.second.slowest; });
  for (GraphSummary& graph : std::views::values(graphs)) {
    close_episode(graph);
  }
  if (failures_ > most_failures) {
    notes.push_back(fmt::format("{} more tables failed.", failures_ - most_failures));
  }
  for (const auto& [graph, dropped] : dropped_) {
    notes.push_back(fmt::format("Graph '{}' dropped {} records between steps {} and {}, as the "
                                "trace was written too slowly.",
                                graph, dropped.records, dropped.first_step, dropped.last_step));
  }
}

void Summary::add(const Window& window) {
  if (!selection_.has(latest_time_)) {
    return;
  }
  ++window_count;
  std::int64_t capacity = 0;
  for (const auto& [name, pool] : window.pools) {
    PoolTotals& totals = pools[name];
    totals.stats.capacity = pool.capacity;
    totals.stats.held = pool.held;
    add_to(totals.stats.borrows, pool.borrows);
    add_to(totals.stats.misses, pool.misses);
    add_to(totals.stats.discards, pool.discards);
    totals.peak_capacity = std::max(totals.peak_capacity, pool.capacity);
    add_to(capacity, pool.capacity);
  }
  windows.add(capacity, [&] { return std::pair(latest_time_, window); });
  if (windows.peaks().size() > most_points_of_a_graph / 2) {
    windows.halve();
  }
}

void Summary::add_oldest_cycle() {
  const Cycle cycle = std::move(pending_.front().first);
  pending_.pop_front();
  pending_runs_ -= cycle.runs.size();

  GraphSummary& graph = graphs[cycle.graph];
  const bool is_selected = selection_.has(cycle);
  const bool is_normal = !overran(cycle);
  for (const Run& run : cycle.runs) {
    TableTotals& table = tables[run.table];
    if (table.table.graph.empty()) {
      table.table.graph = cycle.graph;
    }
    table.is_listener = run.is_listener;
    add_to(table.normal_run_time, is_normal ? run.end - run.start : Duration());
    if (is_selected) {
      ++table.runs;
      add_to(table.run_time, run.end - run.start);
      add_to(table.wait_time, run.start - run.ready);
      add_to(table.changed_rows, static_cast<std::int64_t>(run.added + run.removed + run.modified));
      table.bytes = run.bytes;
      table.peak_bytes = std::max(table.peak_bytes, run.bytes);
    }
  }
  if (is_normal) {
    graph.normal.add(recent_.costs_of(cycle, graph.previous_end, tables, false));
  }
  if (is_selected) {
    add_selected(graph, cycle);
  }
  graph.previous_end = cycle.end;
}

void Summary::add_selected(GraphSummary& graph, const Cycle& cycle) {
  graph.times.add(cycle.end - cycle.start, overran(cycle));
  graph.target = cycle.target;
  add_to(graph.late, cycle.late);
  const auto explained = [&] {
    return ExplainedCycle{cycle, recent_.costs_of(cycle, graph.previous_end, tables, true)};
  };
  if (overran(cycle)) {
    add_overrun(graph, cycle, recent_.costs_of(cycle, graph.previous_end, tables, true));
  }
  if (!graph.slowest || elapsed(cycle) > elapsed(graph.slowest->cycle)) {
    graph.slowest = explained();
  }
  timeline_points_ -= graph.timeline.peaks().size();
  graph.timeline.add(elapsed(cycle).count(), [&] { return abridged(explained()); });
  timeline_points_ += graph.timeline.peaks().size();
  thin_out_timelines(graph);
}

void Summary::thin_out_timelines(GraphSummary& grown) {
  const auto points = [](const GraphSummary& graph) { return graph.timeline.peaks().size(); };
  if (points(grown) > most_points_of_a_graph ||
      (timeline_points_ > most_points && points(grown) > 1)) {
    auto all = std::views::values(graphs);
    // With more graphs than points, each is left one, and a search would take quadratic time.
    GraphSummary& longest =
        graphs.size() > most_points ? grown : *std::ranges::max_element(all, {}, points);
    timeline_points_ -= points(longest) / 2;
    longest.timeline.halve();
  }
}

} // namespace tickgraph::trace
