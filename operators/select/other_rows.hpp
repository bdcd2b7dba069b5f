#pragma once

#include "base/executor.hpp"
#include "operators/formula/formula.hpp"
#include "operators/slice/positions.hpp"

namespace tickgraph {

/// Serves the formulas of one table that read other rows than their own, as `X_[ii - 1]` does.
class OtherRows {
public:
  explicit OtherRows(TablePtr table) : table_(std::move(table)), growth_(table_->growth) {}

  /// Throws unless the table's changes allow `formula` to read as it does.
  void admit(const Formula& formula);
  /// What is left of the table's promise, given that rows change when their neighbours do.
  [[nodiscard]] Growth growth() const { return growth_; }

  /// What a formula reads for a neighbour in `column`, or for an index into it.
  [[nodiscard]] ColumnPtr by_position(const ColumnPtr& column, Reach reach) const;
  /// A column that has all of `column`, as it is now, as a vector in every row.
  [[nodiscard]] ColumnPtr as_vector(const ColumnPtr& column, Executor& executor) const;

  /// Begins a cycle in which the table changed by `delta`.
  void follow(const Delta& delta);
  /// The surviving rows that now have another row `distance` away, or one of `modified`.
  [[nodiscard]] RowSet affected(const RowSet& modified, std::int64_t distance) const;
  void end_cycle() { rows_->previous = rows_->current; }

private:
  TablePtr table_;
  Growth growth_;
  std::shared_ptr<RowVersions> rows_ = std::make_shared<RowVersions>();
  /// The positions of this cycle's survivors.
  RowSet survivors_;
  std::vector<Stretch> stretches_;
};

} // namespace tickgraph
