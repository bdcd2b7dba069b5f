#pragma once

#include <tickgraph/time.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace tickgraph {

/// What one ticking table or listener has cost so far.
struct TableStats {
  std::string name;
  std::string operation;
  std::string graph;
  /// The memory that it owns. Columns that it shares with a parent count for the parent.
  std::size_t bytes = 0;
  /// What keeps it alive: handles, scopes, child tables and listeners.
  std::vector<std::string> holders;
  /// The cycles in which it ran.
  std::int64_t runs = 0;
  Duration run_time{};
  /// The rows that it added, removed or modified.
  std::int64_t changed_rows = 0;
};

/// A graph's cycles so far, in real time. Percentiles are within 4% of the true ones.
struct GraphStats {
  std::int64_t cycles = 0;
  Duration median{};
  Duration p99{};
  Duration longest{};
  Duration total{};
  /// Wall-clock or paced cycles that ended after the next was due.
  std::int64_t overruns = 0;
  /// The rows that wait for the next cycle.
  std::int64_t queued_rows = 0;
};

/// A wall-clock cycle that did not end before the next was due.
struct Overrun {
  std::int64_t step;
  /// How long it has run or waited to start, or how long it ran.
  Duration elapsed;
  bool is_running;
};

struct MemoryStats {
  /// What tables and recyclers hold, which is what the memory limit counts.
  std::size_t bytes = 0;
  /// The part of that which the recyclers keep or have lent.
  std::size_t recycler_bytes = 0;
  /// One for each ticking table, listener and graph, and one for the recyclers.
  std::size_t actors = 0;
};

} // namespace tickgraph
