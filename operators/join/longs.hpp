#pragma once

#include "operators/operator.hpp"

namespace tickgraph {

/// A column of longs whose row keys are no table's, such as one for each key id. Its owner ends its
/// cycles.
class Longs {
public:
  explicit Longs(const Environment& environment)
      : column_(std::make_shared<ArrayColumn>(Type::Long, Layout::Dense, environment.recyclers,
                                              environment.new_blocks)) {}

  [[nodiscard]] const std::shared_ptr<ArrayColumn>& column() const { return column_; }

  /// Gives it `size` cells, of which the new ones are null.
  void grow(std::size_t size);
  /// Notes a cell's value for `flush`. A negative one stands for null.
  void set(std::size_t cell, std::int64_t value) {
    cells_.push_back(static_cast<RowKey>(cell));
    values_.push_back(value);
  }
  void flush(const Step& step);

private:
  std::shared_ptr<ArrayColumn> column_;
  std::size_t size_ = 0;
  Array<RowKey> cells_;
  Array<std::int64_t> values_;
};

/// Makes null the cells of a chunk of longs that are negative.
void null_negatives(Chunk& longs);

} // namespace tickgraph
