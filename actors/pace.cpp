#include "base/instants.hpp"

#include <tickgraph/outlook.hpp>

#include <algorithm>

namespace tickgraph {
namespace {

/// Saturates, since a speed may be extreme, and leaves room to add a few such spans.
Duration capped(double nanos) {
  return Duration(static_cast<std::int64_t>(std::clamp(nanos, -0x1p61, 0x1p61)));
}

} // namespace

Duration Pace::real(Duration span) const {
  return capped(static_cast<double>(span.count()) / speed);
}

SteadyTime Pace::due(Instant instant) const {
  // Two instants can be further apart than a duration holds.
  const long double span = static_cast<long double>(instant.time_since_epoch().count()) -
                           static_cast<long double>(time.time_since_epoch().count());
  return start + capped(static_cast<double>(span) / speed);
}

Instant Pace::now() const {
  const double nanos = static_cast<double>(Duration(steady_now() - start).count()) * speed;
  return nanos < 0x1p63 ? add_capped(time, Duration(static_cast<std::int64_t>(nanos)))
                        : Instant::max();
}

} // namespace tickgraph
