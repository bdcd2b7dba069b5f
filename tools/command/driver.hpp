#pragma once

#include "tools/query/query.hpp"

namespace tickgraph {

/// Where a run has got to.
struct Progress {
  Instant time;
  /// How much later than it was due the last cycle began, in real time.
  Duration late;
  /// In real time.
  Duration elapsed;
};

struct DriveOptions {
  std::optional<Instant> until{};
  /// The query's seconds in a real one. Without it, the query goes as fast as it can.
  std::optional<double> speed{};
  /// Whether a paced clock waits for the first cycle, rather than starting at it.
  bool waits_for_first_cycle = false;
  /// Whether the last deliveries keep the pace too, once the inputs have ended.
  bool paces_the_end = false;
  /// Called between cycles, a few times a second.
  std::function<void(const Progress&)> on_progress = [](const Progress&) {};
};

/// Runs the query's cycles and feeds its streams. Pacing only delays the cycles of the simulated
/// clock, so it changes no row. Returns the time at which a signal cut it short, if one did.
std::optional<Instant> drive(Query& query, const DriveOptions& options);

} // namespace tickgraph
