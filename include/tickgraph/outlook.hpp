#pragma once

#include <tickgraph/time.hpp>

namespace tickgraph {

class Table;

/// What lies ahead of a runtime's simulated clock. A host that calls `run_until(next_cycle)` while
/// `has_input`, and then `run()`, gets the cycles of `run()` at a pace of its own.
struct Outlook {
  /// No cycle is earlier than this any more.
  Instant now;
  /// Of the next cycle that has work, or else `Instant::max()`.
  Instant next_cycle;
  /// Whether a finite input has rows left, or added rows wait.
  bool has_input;
};

/// Of the runtime that `table` is in. Threads: the one that advances the clock.
[[nodiscard]] Outlook outlook(const Table& table);

} // namespace tickgraph
