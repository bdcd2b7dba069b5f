#pragma once

#include "operators/window/inputs.hpp"
#include "operators/window/kernel.hpp"
#include "storage/array_column.hpp"

namespace tickgraph::window {

/// One column that update_by is asked for.
struct Function {
  Field result;
  Window window;
  std::vector<Input> inputs;
  KernelPtr kernel;
  /// The message for a result that does not fit.
  std::string overflow{};
};

/// A function's column, and what the present step did to it.
class Output {
public:
  Output(Function function, std::shared_ptr<ArrayColumn> column)
      : function_(std::move(function)), column_(std::move(column)) {}

  [[nodiscard]] const Function& function() const { return function_; }
  [[nodiscard]] Kernel& kernel() const { return *function_.kernel; }

  /// Writes values that have the column's type.
  void write(Keys keys, const Chunk& values, Cells cells) { column_->write(keys, values, cells); }
  void write_nulls(const RowSet& rows, Cells cells);
  /// Writes those of a kernel's `results` that differ from what the rows have.
  void revise(std::span<const RowKey> keys, const Chunk& results, Cells cells);
  void note_changed(const RowSet& rows) { rewritten_ = rows; }
  /// Notes a row whose result does not fit. A window that is still filling may yet mend that.
  void note_overflow(RowKey key) { overflowed_.insert(RowSet::range(key, 1)); }

  /// Ends a step, and returns the rows that may have changed in it.
  RowSet finish();

private:
  Function function_;
  std::shared_ptr<ArrayColumn> column_;
  Array<RowKey> changed_;
  RowSet rewritten_;
  RowSet overflowed_;
};

} // namespace tickgraph::window
