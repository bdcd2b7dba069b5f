#pragma once

#include <cstdint>

namespace tickgraph {

/// Every row key fits in so many bits. That leaves the top of `RowKey` free, so that the key after
/// a row, or after its block, always exists.
inline constexpr int row_key_bits = 62;
inline constexpr std::int64_t row_key_count = std::int64_t{1} << row_key_bits;
/// Beyond this, a dense column's array of all blocks would be too long.
inline constexpr std::uint64_t most_dense_keys = std::uint64_t{1} << 32;

} // namespace tickgraph
