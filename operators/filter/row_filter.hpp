#pragma once

#include "operators/operator.hpp"

namespace tickgraph {

/// The rows of its first parent that pass a test, under their own keys.
class RowFilter : public Operator {
protected:
  using Operator::Operator;

  /// In place of `define`. `tested_columns` are those whose change may change a row's result.
  void define_filter(TableData parent, Growth growth, std::vector<std::size_t> tested_columns);

  /// Those of `candidates` that pass. It may run on several threads at once.
  [[nodiscard]] virtual RowSet passing_in_segment(const RowSet& candidates,
                                                  const Step& step) const = 0;

  /// Follows the first parent's delta.
  Delta step(const Step& step) override;
  /// Adds to this cycle's delta that surviving rows, by their new keys, now pass or fail.
  void admit(const RowSet& passing, Delta& out);
  void expel(const RowSet& failing, Delta& out);

private:
  [[nodiscard]] RowSet passing(const RowSet& candidates, const Step& step) const;

  std::vector<std::size_t> tested_columns_;
};

} // namespace tickgraph
