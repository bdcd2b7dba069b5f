#include "tools/trace/diagnosis.hpp"

#include "tools/readable.hpp"

#include <algorithm>
#include <ranges>

namespace tickgraph::trace {
namespace {

/// Input counts as a burst from this multiple of the normal on, if it explains the time within it.
constexpr double burst_factor = 3;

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
