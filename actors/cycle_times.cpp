#include "actors/cycle_times.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace tickgraph {

void CycleTimes::add(Duration duration, bool overran) {
  const auto nanos = static_cast<std::uint64_t>(duration.count());
  const std::size_t scale = std::bit_width(nanos >> 5);
  ++buckets_[16 * scale + (nanos >> scale)];
  ++totals_.cycles;
  totals_.overruns += overran ? 1 : 0;
  totals_.total += std::min(duration, Duration::max() - totals_.total);
  totals_.longest = std::max(totals_.longest, duration);
}

Duration CycleTimes::percentile(double fraction) const {
  auto rank = static_cast<std::int64_t>(std::ceil(fraction * static_cast<double>(totals_.cycles)));
  std::size_t bucket = 0;
  for (rank -= buckets_[0]; rank > 0; rank -= buckets_[bucket]) {
    ++bucket;
  }
  const std::size_t scale = std::max<std::size_t>(bucket / 16, 1) - 1;
  const std::uint64_t middle = (2 * (bucket - 16 * scale) + 1) << scale >> 1;
  return std::min(Duration(middle), totals_.longest);
}

GraphStats CycleTimes::summary() const {
  GraphStats stats = totals_;
  stats.median = percentile(0.5);
  stats.p99 = percentile(0.99);
  return stats;
}

} // namespace tickgraph
