#pragma once

#include "operators/operator.hpp"

namespace tickgraph {

/// The rows of its first parent that pass a test, under their own keys.
class RowFilter : public Operator {
protected:
  using Operator::Operator;

  /// In place of `define`. `tested_columns` are those whose change may change a row's result.
  void define_filter(TableData parent, Growth growth, std::vector<std::size_t> tested_columns);

  /// Those of `candidates` that pass. It is called once a cycle, if there are any.
  [[nodiscard]] virtual RowSet passing(const RowSet& candidates, const Step& step) const = 0;
  /// Joins what `test` gives for the segments of `rows`, on several threads as the settings say.
  /// Segments begin at some of the `good_starts`, if there are enough of those.
  [[nodiscard]] RowSet in_segments(const RowSet& rows,
                                   const std::function<RowSet(const RowSet&)>& test,
                                   std::span<const RowKey> good_starts = {}) const;

  /// Follows the first parent's delta.
  Delta step(const Step& step) override;
  /// Adds to this cycle's delta that surviving rows, by their new keys, now pass or fail.
  void admit(const RowSet& passing, Delta& out);
  void expel(const RowSet& failing, Delta& out);

private:
  std::vector<std::size_t> tested_columns_;
};

} // namespace tickgraph
