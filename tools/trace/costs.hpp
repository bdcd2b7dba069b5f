#pragma once

#include "tools/trace/tables.hpp"
#include "tools/trace/totals.hpp"

#include <deque>
#include <map>

namespace tickgraph::trace {

/// From when a cycle was due until it ended.
inline Duration elapsed(const Cycle& cycle) { return cycle.late + (cycle.end - cycle.start); }
inline bool overran(const Cycle& cycle) { return elapsed(cycle) > cycle.target; }

/// Where the time of some cycles went. The three durations add up to their elapsed time, less
/// that for which the graph was still in earlier cycles.
struct Costs {
  std::int64_t cycles = 0;
  double input_rows = 0;
  /// While at least one of the graph's tables ran.
  Duration busy{};
  /// While the graph was late because it served the host.
  Duration between{};
  Duration waiting{};

  /// A table with what it did, or with its graph.
  using Worker = std::pair<TableId, std::string>;
  std::map<TableId, Duration> by_table{};
  std::map<Worker, Duration> by_request{};
  /// The runs of other graphs while this one waited.
  std::map<Worker, Duration> by_rival{};

  void add(const Costs& other);
  /// Forgets all but the largest entries of the maps.
  void keep_largest(std::size_t count);
};

/// Remembers the latest long pieces of work of all graphs, to see what held up a cycle.
class RecentWork {
public:
  static constexpr std::size_t capacity = 4096;

  void add(const Cycle& cycle);
  void add(const Between& between);
  /// How many pieces it has been given, of which it has at least the last `capacity`.
  [[nodiscard]] std::size_t count() const { return count_; }

  /// The maps are filled only if `in_detail`.
  [[nodiscard]] Costs costs_of(const Cycle& cycle, SteadyTime previous_end, const Tables& tables,
                               bool in_detail) const;

private:
  void remember(std::deque<Between>& recent, const Between& work);

  std::size_t count_ = 0;
  /// Requests, and the runs of tables, whose `what` is empty.
  std::deque<Between> requests_;
  std::deque<Between> runs_;
};

} // namespace tickgraph::trace
