#pragma once

#include <tickgraph/stats.hpp>

#include <array>

namespace tickgraph {

/// A histogram of cycle durations, with sixteen buckets for each power of two.
class CycleTimes {
public:
  void add(Duration duration, bool overran);
  [[nodiscard]] GraphStats summary() const;

private:
  [[nodiscard]] Duration percentile(double fraction) const;

  GraphStats totals_;
  std::array<std::int64_t, std::size_t{64} * 16> buckets_{};
};

} // namespace tickgraph
