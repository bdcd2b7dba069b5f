#pragma once

#include <tickgraph/time.hpp>

#include <algorithm>
#include <cstdint>

// A trace may be of any length, so its totals stop at a ceiling instead of overflowing.

namespace tickgraph::trace {

/// Of any number in a record. In nanoseconds it is nine years.
inline constexpr std::int64_t largest_number = std::int64_t{1} << 58;
/// Leaves room to add or subtract a few totals.
inline constexpr std::int64_t largest_total = 4 * largest_number;

inline void add_to(std::int64_t& total, std::int64_t more) {
  total = std::clamp(total + more, -largest_total, largest_total);
}

inline void add_to(Duration& total, Duration more) {
  total = std::clamp(total + more, Duration(-largest_total), Duration(largest_total));
}

} // namespace tickgraph::trace
