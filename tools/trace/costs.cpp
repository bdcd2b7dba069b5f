#include "tools/trace/costs.hpp"

#include <algorithm>
#include <ranges>

namespace tickgraph::trace {
namespace {

/// Shorter work holds up no cycle by itself.
constexpr Duration long_work = std::chrono::microseconds(50);

struct Interval {
  SteadyTime start;
  SteadyTime end;

  [[nodiscard]] Duration overlap(const Between& work) const {
    return std::max<Duration>(std::min(end, work.end) - std::max(start, work.start), {});
  }
};

/// The stretches from `begin` until the cycle's end in which none of its tables ran.
std::vector<Interval> gaps_of(const Cycle& cycle, SteadyTime begin) {
  std::vector<Interval> runs(cycle.runs.size());
  std::ranges::transform(cycle.runs, runs.begin(),
                         [](const Run& run) { return Interval{run.start, run.end}; });
  runs.push_back({cycle.end, cycle.end});
  std::ranges::sort(runs, {}, &Interval::start);
  SteadyTime covered = begin;
  for (Interval& run : runs) {
    const SteadyTime end = std::max(covered, run.end);
    run = {covered, std::max(covered, run.start)};
    covered = end;
  }
  return runs;
}

template <class Key>
void add_all(std::map<Key, Duration>& to, const std::map<Key, Duration>& from) {
  for (const auto& [key, time] : from) {
    add_to(to[key], time);
  }
}

template <class Key> void keep_largest_of(std::map<Key, Duration>& times, std::size_t count) {
  if (times.size() > count) {
    std::vector<std::pair<Key, Duration>> entries(times.begin(), times.end());
    std::ranges::stable_sort(entries, std::greater(), &std::pair<Key, Duration>::second);
    entries.resize(count);
    times = {entries.begin(), entries.end()};
  }
}

} // namespace

void Costs::add(const Costs& other) {
  cycles += other.cycles;
  input_rows += other.input_rows;
  add_to(busy, other.busy);
  add_to(between, other.between);
  add_to(waiting, other.waiting);
  add_all(by_table, other.by_table);
  add_all(by_request, other.by_request);
  add_all(by_rival, other.by_rival);
}

void Costs::keep_largest(std::size_t count) {
  keep_largest_of(by_table, count);
  keep_largest_of(by_request, count);
  keep_largest_of(by_rival, count);
}

void RecentWork::remember(std::deque<Between>& recent, const Between& work) {
  ++count_;
  recent.push_back(work);
  if (recent.size() > capacity) {
    recent.pop_front();
  }
}

void RecentWork::add(const Cycle& cycle) {
  for (const Run& run : cycle.runs) {
    if (run.end - run.start >= long_work) {
      remember(runs_, {cycle.graph, cycle.step, "", run.table, run.start, run.end});
    }
  }
}

void RecentWork::add(const Between& between) {
  if (between.end - between.start >= long_work) {
    remember(requests_, between);
  }
}

Costs RecentWork::costs_of(const Cycle& cycle, SteadyTime previous_end, const Tables& tables,
                           bool in_detail) const {
  Costs costs{.cycles = 1};
  for (const Run& run : cycle.runs) {
    // Replays and timers take no queued rows, so input is counted where it comes out of a source.
    const TableTotals* totals = tables.find(run.table);
    if (totals != nullptr && totals->table.parents.empty()) {
      costs.input_rows += static_cast<double>(run.added + run.modified);
    }
    if (in_detail) {
      add_to(costs.by_table[run.table], run.end - run.start);
    }
  }
  costs.input_rows = std::max(costs.input_rows, static_cast<double>(cycle.queued_rows));

  // A paced run skips no cycle, so one slow cycle makes many late, which are not to blame.
  const SteadyTime begin = std::clamp(previous_end, cycle.start - cycle.late, cycle.start);
  for (const Interval& gap : gaps_of(cycle, begin)) {
    costs.waiting += gap.end - gap.start;
    if (!in_detail || gap.end - gap.start < long_work) {
      continue;
    }
    for (const std::deque<Between>* recent : {&requests_, &runs_}) {
      for (const Between& work : *recent) {
        const Duration overlap = gap.overlap(work);
        if (overlap > Duration() && work.graph != cycle.graph) {
          add_to(costs.by_rival[{work.table, work.graph}], overlap);
        } else if (overlap > Duration() && recent == &requests_) {
          add_to(costs.by_request[{work.table, work.what}], overlap);
          add_to(costs.between, overlap);
        }
      }
    }
  }
  costs.busy = cycle.end - begin - costs.waiting;
  costs.waiting -= costs.between;
  return costs;
}

} // namespace tickgraph::trace
