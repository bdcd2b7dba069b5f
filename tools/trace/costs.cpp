#include "tools/trace/costs.hpp"

#include "tools/readable.hpp"

#include <algorithm>
#include <ranges>

namespace tickgraph::trace {
namespace {

/// Shorter work holds up no cycle by itself.
constexpr Duration long_work = std::chrono::microseconds(50);
/// Input counts as a burst from this multiple of the normal on, if it explains the time within it.
constexpr double burst_factor = 3;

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

template <class Map> const auto& largest(const Map& times) {
  return *std::ranges::max_element(times, {}, &Map::value_type::second);
}

class Comparison {
public:
  Comparison(const Costs& slow, const Costs& normal, const Tables& tables)
      : slow_(slow), normal_(normal), tables_(tables) {}

  [[nodiscard]] Diagnosis diagnosis() const {
    const Duration busy = excess(&Costs::busy);
    const Duration between = excess(&Costs::between);
    const Duration waiting = excess(&Costs::waiting);
    if (!slow_.by_request.empty() && between > std::max(busy, waiting)) {
      const auto& [request, time] = largest(slow_.by_request);
      const auto& [table, what] = request;
      return {"between_cycles",
              fmt::format("{}{} kept the graph from starting for {}",
                          what == "load" ? "the first load" : "a " + what,
                          table != 0 ? " of " + tables_.label(table) : "", per_cycle(time))};
    }
    return !slow_.by_table.empty() && busy >= waiting ? why_busy() : why_waiting();
  }

private:
  [[nodiscard]] Duration usual(Duration total) const {
    return total / std::max<std::int64_t>(normal_.cycles, 1);
  }
  [[nodiscard]] Duration excess(Duration Costs::* part) const {
    return slow_.*part / slow_.cycles - usual(normal_.*part);
  }

  [[nodiscard]] Duration normal_run_time(TableId table) const {
    const TableTotals* totals = tables_.find(table);
    return totals != nullptr ? totals->normal_run_time : Duration();
  }

  [[nodiscard]] std::string per_cycle(Duration total) const {
    return readable(total / slow_.cycles) + (slow_.cycles > 1 ? " a cycle" : "");
  }

  [[nodiscard]] std::string against(Duration total, Duration normal_total) const {
    return per_cycle(total) +
           (normal_.cycles > 0 ? ", against " + readable(usual(normal_total)) + " normally" : "");
  }

  [[nodiscard]] Diagnosis why_busy() const {
    const auto& [table, time] =
        *std::ranges::max_element(slow_.by_table, {}, [&](const auto& entry) {
          return entry.second / slow_.cycles - usual(normal_run_time(entry.first));
        });
    const std::string ran =
        fmt::format("{} ran for {}", tables_.label(table), against(time, normal_run_time(table)));
    if (normal_.cycles > 0) {
      const double rows = slow_.input_rows / static_cast<double>(slow_.cycles);
      const double usual_rows = normal_.input_rows / static_cast<double>(normal_.cycles);
      const double growth = rows / std::max(usual_rows, 1.0);
      if (growth >= burst_factor &&
          slow_.busy / slow_.cycles <= burst_factor * growth * usual(normal_.busy)) {
        return {"input_burst",
                fmt::format("a burst of input: {:.0f} rows, against {:.0f} normally; {}", rows,
                            usual_rows, ran)};
      }
    }
    const TableTotals* totals = tables_.find(table);
    return {totals != nullptr && totals->is_listener ? "slow_listener" : "slow_table", ran};
  }

  [[nodiscard]] Diagnosis why_waiting() const {
    const std::string waited = "the graph waited for " + against(slow_.waiting, normal_.waiting);
    Duration held{};
    for (const Duration time : std::views::values(slow_.by_rival)) {
      add_to(held, time);
    }
    if (held == Duration() || 2 * held < slow_.waiting) {
      return {"waiting", waited + ", and the trace shows no work that held it up"};
    }
    const auto& [table, graph] = largest(slow_.by_rival).first;
    return {"other_graph", fmt::format("{}, while graph '{}' held the workers{}", waited, graph,
                                       table != 0 ? " with " + tables_.label(table) : "")};
  }

  const Costs& slow_;
  const Costs& normal_;
  const Tables& tables_;
};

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

Diagnosis diagnose(const Costs& slow, const Costs& normal, const Tables& tables) {
  return Comparison(slow, normal, tables).diagnosis();
}

std::vector<Run> critical_path(const Cycle& cycle, const Tables& tables) {
  std::map<TableId, const Run*> unvisited;
  std::vector<TableId> candidates;
  for (const Run& run : cycle.runs) {
    unvisited[run.table] = &run;
    candidates.push_back(run.table);
  }
  std::vector<Run> path;
  while (true) {
    const Run* latest = nullptr;
    for (const TableId table : candidates) {
      const auto found = unvisited.find(table);
      if (found != unvisited.end() && (latest == nullptr || found->second->end > latest->end)) {
        latest = found->second;
      }
    }
    if (latest == nullptr) {
      return {path.rbegin(), path.rend()};
    }
    path.push_back(*latest);
    unvisited.erase(latest->table);
    const TableTotals* totals = tables.find(latest->table);
    candidates = totals != nullptr ? totals->table.parents : std::vector<TableId>();
  }
}

} // namespace tickgraph::trace
