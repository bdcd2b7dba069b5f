#pragma once

#include <tickgraph/time.hpp>

namespace tickgraph {

/// `time` plus a positive `duration`, or the last instant if that is later.
constexpr Instant add_capped(Instant time, Duration duration) {
  return time > Instant::max() - duration ? Instant::max() : time + duration;
}

/// The latest multiple of `period` since the epoch that is not after `time`.
constexpr Instant round_down(Instant time, Duration period) {
  const Duration rest = time.time_since_epoch() % period;
  return time - (rest < Duration::zero() ? rest + period : rest);
}

constexpr Instant round_up(Instant time, Duration period) {
  const Duration rest = time.time_since_epoch() % period;
  return rest > Duration::zero() ? add_capped(time, period - rest) : time - rest;
}

using SteadyTime = std::chrono::steady_clock::time_point;

inline SteadyTime steady_now() { return std::chrono::steady_clock::now(); }

} // namespace tickgraph
