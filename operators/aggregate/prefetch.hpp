#pragma once

#include "recycler/heap.hpp"

#include <span>

namespace tickgraph {

/// The state of fewer groups stays in the cache.
inline constexpr std::size_t fewest_prefetched_groups = 1024;

/// What a group's state points to, or what that points to.
enum class Depth : std::uint8_t { Near, Far };

/// Overlaps the three cache misses that lead from a row to its group's heaps with those of the
/// rows before it. Functions that only prefetch are inlined by force, or GCC drops their calls.
template <class State>
[[gnu::always_inline]] inline void
prefetch_ahead(const Array<State>& states, std::span<const std::uint32_t> groups, std::size_t row) {
  constexpr std::size_t step = 4;
  if (states.size() >= fewest_prefetched_groups && row + 3 * step < groups.size()) {
    __builtin_prefetch(&states[groups[row + 3 * step]]);
    states[groups[row + 2 * step]].prefetch(Depth::Near);
    states[groups[row + step]].prefetch(Depth::Far);
  }
}

} // namespace tickgraph
