#pragma once

#include "operators/bound_formula.hpp"
#include "operators/operations.hpp"

#include <tickgraph/expression.hpp>

namespace tickgraph {

class CachedColumn;
class OtherRows;
class Placement;
class ReplacedColumn;
class StoredColumn;

/// A table with its parent's rows and other columns: the parent's own, computed or stored.
class Projection final : public Operator {
public:
  struct Options {
    /// Whether the parent's columns come first, or only the formulas' columns are in the result.
    bool keeps_parent_columns;
    bool stores;
    /// Whether columns that are not stored remember their results by their inputs.
    bool caches = false;
  };

  struct View {
    std::string name;
    Formula formula;
  };

  /// One column for each formula, which may use those before it.
  Projection(const Request& request, const Expressions& formulas, Options options);
  /// The parent's columns, and then views that were compiled against them.
  Projection(const Request& request, const std::vector<View>& views);
  /// The parent's columns, under new names.
  Projection(const Request& request, const std::vector<ColumnPair>& columns);
  ~Projection() override;

  [[nodiscard]] bool needs_end_cycle() const override;
  void end_cycle() override;

private:
  /// A column that is shown or that formulas read. The parent's come first, and each of the others
  /// comes after its inputs.
  struct Term {
    ColumnPtr column;
    /// Indexes of terms.
    std::vector<std::size_t> inputs{};
    /// Of a neighbour: how many rows away it reads its one input.
    std::int64_t distance = 0;
    /// At most one of these is set. It is `column`, which then needs work in each step.
    std::shared_ptr<StoredColumn> stored{};
    std::shared_ptr<ReplacedColumn> whole{};
    std::shared_ptr<CachedColumn> cached{};
    /// Of a stored column.
    std::optional<BoundFormula> formula{};
    bool is_serial = false;
    bool runs_row_by_row = false;
    /// How many stages must have run before it can be read.
    std::size_t ready = 0;
  };

  explicit Projection(const Request& request);

  /// These return the index of a term. `scope` has those of the columns that the formula saw, and
  /// the work of a new term waits for `earliest` stages at least.
  std::size_t add_formula(const Formula& formula, std::span<const std::size_t> scope,
                          Options options, std::size_t earliest = 0);
  std::size_t add_reach(std::size_t input, Reach reach);
  std::size_t add(Term term, std::size_t earliest = 0);
  void define_outputs(std::vector<Field> fields, std::vector<std::size_t> outputs,
                      bool may_flatten = false);

  Delta step(const Step& step) override;
  [[nodiscard]] std::vector<RowSet> modified_by_term(const Delta& in) const;
  [[nodiscard]] bool is_parallel(std::size_t rows) const;
  void refresh(const Term& term, const RowSet& modified, const RowSet& added, Cells added_cells,
               Moment moment);
  void compute(const Term& term, const RowSet& keys, Cells cells, Moment moment);

  TablePtr parent_;
  std::uint64_t seed_;
  std::vector<Term> terms_;
  std::vector<std::size_t> outputs_;
  /// The terms that need work. Those of one stage may run side by side.
  std::vector<std::vector<std::size_t>> stages_;
  /// Set only if a column is stored.
  std::unique_ptr<Placement> placement_;
  /// Set only if a formula reads other rows.
  std::unique_ptr<OtherRows> other_rows_;
};

} // namespace tickgraph
