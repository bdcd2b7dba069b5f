#pragma once

#include "storage/row_set.hpp"

#include <tickgraph/buffer.hpp>

#include <span>
#include <vector>

namespace tickgraph {

/// A block in which few rows are left, or none. Keeping it whole would let one row hold 4,096
/// cells.
struct ThinBlock {
  static constexpr std::size_t most_rows = 128;

  std::uint64_t number;
  /// Of its rows, as 16-bit numbers. Empty if it has none.
  Buffer offsets;
};

/// Adds to `numbers` the blocks that `rows` has keys in.
void list_blocks(const RowSet& rows, std::vector<std::uint64_t>& numbers);
/// Those of the blocks with these ascending numbers in which `rows` has few keys.
std::vector<ThinBlock> thin_blocks(std::span<const std::uint64_t> numbers, const RowSet& rows);

} // namespace tickgraph
