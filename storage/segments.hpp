#pragma once

#include "base/executor.hpp"
#include "storage/column_source.hpp"
#include "storage/row_set.hpp"

namespace tickgraph {

/// Cuts a row set into parts for threads. The cuts depend on the rows alone.
class Segments {
public:
  static constexpr std::size_t usual_rows = 4 * block_rows;

  explicit Segments(const RowSet& rows, std::size_t segment_rows = usual_rows);

  [[nodiscard]] std::size_t size() const { return divide_up(rows_.size() + lead_, segment_rows_); }
  [[nodiscard]] RowSet operator[](std::size_t index) const;

private:
  const RowSet& rows_;
  std::size_t segment_rows_;
  /// How much shorter the first segment is, so that the others start on a block.
  std::size_t lead_ = 0;
};

/// For each column, the values of `rows` in order, read by several threads if `parallel`.
std::vector<std::vector<Chunk>> read_all(std::span<const ColumnPtr> columns, const RowSet& rows,
                                         Version version, Executor& executor, bool parallel);

} // namespace tickgraph
