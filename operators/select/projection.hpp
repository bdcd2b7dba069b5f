#pragma once

#include "operators/bound_formula.hpp"
#include "operators/operations.hpp"

namespace tickgraph {

/// A table with its parent's rows and other columns: the parent's own, computed or stored.
class Projection final : public Operator {
public:
  struct Options {
    /// Whether the parent's columns come first, or only the formulas' columns are in the result.
    bool keeps_parent_columns;
    bool stores;
  };

  /// One column for each formula, which may use those before it.
  Projection(const Request& request, const std::vector<std::string>& formulas, Options options);
  /// The parent's columns, under new names.
  Projection(const Request& request, const std::vector<ColumnPair>& columns);

private:
  struct Output {
    Field field;
    ColumnPtr source;
    /// The parent's columns that it depends on.
    std::vector<std::size_t> inputs;
  };

  struct Stored {
    BoundFormula formula;
    std::shared_ptr<ArrayColumn> column;
    std::vector<std::size_t> inputs;
  };

  ColumnPtr source_for(const BoundFormula& formula, const std::vector<std::size_t>& inputs,
                       const TableData& parent, bool stores);
  void define_outputs(const TableData& parent, std::vector<Output> outputs);

  Delta step(const Step& step) override;
  void compute(const Stored& stored, const RowSet& keys, Cells cells, Moment moment);

  std::vector<std::vector<std::size_t>> output_inputs_;
  std::vector<Stored> formulas_;
};

} // namespace tickgraph
