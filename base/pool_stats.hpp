#pragma once

#include <cstdint>

namespace tickgraph {

/// A pool's state at the end of a window, with its traffic during that window.
struct PoolStats {
  std::int64_t capacity = 0;
  std::int64_t held = 0;
  std::int64_t borrows = 0;
  /// Borrows that found the pool empty and went to the allocator.
  std::int64_t misses = 0;
  /// Blocks that were turned away or given up in shrinking.
  std::int64_t discards = 0;
  bool operator==(const PoolStats&) const = default;
};

} // namespace tickgraph
