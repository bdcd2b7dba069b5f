#pragma once

#include "base/bits.hpp"
#include "base/errors.hpp"

#include <tickgraph/chunk.hpp>

#include <algorithm>
#include <array>

namespace tickgraph {

/// Reads a block of a flat column, in which Parquet leaves out the nulls and gives each row a
/// level: 1 if it has a value.
class Levels {
public:
  /// Fills `block`, or as much of it as `has_more` allows, and returns the rows filled.
  /// `read(most_rows, levels, cells, &values)` reads from one page, as Parquet's `ReadBatch` does.
  template <class T, class HasMore, class Read>
  std::size_t fill(Chunk& block, const HasMore& has_more, const Read& read) {
    const std::span<T> cells = block.mutable_cells<T>();
    std::size_t rows = 0;
    std::size_t values = 0;
    do { // NOLINT(*-avoid-do-while)
      std::int64_t more_values = 0;
      const std::int64_t more_rows = read(static_cast<std::int64_t>(cells.size() - rows),
                                          &levels_[rows], &cells[values], &more_values);
      if (more_rows <= 0) {
        refuse_count();
      }
      rows += static_cast<std::size_t>(more_rows);
      values += static_cast<std::size_t>(more_values);
    } while (rows < cells.size() && has_more());
    if (values < rows) {
      spread(cells.first(rows), values, block.mutable_validity());
    }
    return rows;
  }

private:
  [[noreturn]] static void refuse_count() {
    fail(ErrorKind::BadInput, "it has fewer values than its row group has rows");
  }

  /// Moves the values, which lie at the front, to their rows. Nulls get zeros.
  template <class T> void spread(std::span<T> cells, std::size_t values, std::uint64_t* valid) {
    if (std::cmp_not_equal(std::count(levels_.data(), levels_.data() + cells.size(), 1), values)) {
      refuse_count();
    }
    std::uint64_t word = 0;
    for (std::size_t row = cells.size(); row-- > 0;) {
      const std::uint64_t has_value = levels_[row] == 1 ? 1 : 0;
      values -= has_value;
      cells[row] = cells[values] & static_cast<T>(-has_value);
      word = word << 1 | has_value;
      if (row % 64 == 0) {
        valid[row / 64] = word;
      }
    }
  }

  std::array<std::int16_t, block_rows> levels_{};
};

} // namespace tickgraph
