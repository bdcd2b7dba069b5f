#pragma once

#include <tickgraph/time.hpp>

#include <chrono>
#include <functional>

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

/// How a host maps the simulated clock to real time.
struct Pace {
  /// The clock shows `time` at `start`.
  Instant time;
  std::chrono::steady_clock::time_point start;
  /// Simulated seconds in a real one.
  double speed;

  /// How long a simulated `span` really takes, up to some 70 years either way.
  [[nodiscard]] Duration real(Duration span) const;
  /// When the clock reaches `instant`.
  [[nodiscard]] std::chrono::steady_clock::time_point due(Instant instant) const;
  /// What the clock shows by now.
  [[nodiscard]] Instant now() const;
};

// These act on the runtime that `table` is in. Threads: the one that advances the clock.

[[nodiscard]] Outlook outlook(const Table& table);
/// Has the present graphs measure their lateness and overruns against `pace`. It delays no cycle.
void expect_pace(const Table& table, const Pace& pace);
/// `Runtime::run`, with a call before each cycle, which may wait or end the run by throwing.
void run_to_end(const Table& table, const std::function<void(Instant)>& before_cycle);
/// For a run that is cut short: gives added rows their cycle and carries the changes through the
/// mirrors, while timers and replays stand still. It does not wait for a loop to rest.
void deliver_added_rows(const Table& table);

} // namespace tickgraph
