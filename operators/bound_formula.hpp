#pragma once

#include "operators/formula/formula.hpp"
#include "storage/table_data.hpp"

namespace tickgraph {

/// What `now()` and the random functions see.
struct Moment {
  Instant now{};
  std::int64_t step = 0;
};

/// A formula tied to the columns and rows of one table.
class BoundFormula {
public:
  /// `columns` match the scope that `formula` was compiled in. Throws if the formula uses row
  /// positions or keys that `table` could change under it.
  BoundFormula(Formula formula, std::span<const ColumnPtr> columns, const TableData& table,
               std::uint64_t random_seed);

  /// What to read for each of `Formula::columns`.
  struct Inputs {
    std::vector<ColumnPtr> columns;
  };
  BoundFormula(Formula formula, Inputs inputs, const TableData& table, std::uint64_t random_seed);

  [[nodiscard]] const Formula& formula() const { return formula_; }
  [[nodiscard]] const std::vector<ColumnPtr>& inputs() const { return inputs_; }

  /// Whether the same rows always give the same values.
  [[nodiscard]] bool is_pure() const {
    const FormulaUses& uses = formula_.uses();
    return !uses.random && !uses.clock && !uses.impure_function;
  }

  [[nodiscard]] Chunk evaluate(Keys keys, Version version, Moment moment) const;
  /// Adds to `passed` the keys for which a filter is true.
  void test(Keys keys, Moment moment, RowSetBuilder& passed) const;

  [[nodiscard]] BoundFormula frozen(Freezer& freezer) const;

private:
  template <class Use> auto with_input(Keys keys, Version version, Moment moment, Use use) const;
  [[nodiscard]] Chunk positions(Keys keys, Version version) const;

  Formula formula_;
  std::vector<ColumnPtr> inputs_;
  /// Set only if the formula uses positions.
  std::shared_ptr<const TrackedRows> rows_;
  bool is_blink_;
  std::uint64_t random_seed_;
};

/// The column of a view: it evaluates its formula on every read.
class ComputedColumn final : public ColumnSource {
public:
  /// Throws if one read would run too many formulas, counting those of the views that it reads.
  explicit ComputedColumn(BoundFormula formula);

  [[nodiscard]] bool is_computed() const override { return true; }
  [[nodiscard]] Chunk read(Keys keys, Version version) const override {
    return formula_.evaluate(keys, version, {});
  }
  [[nodiscard]] ColumnPtr freeze(Freezer& freezer) const override {
    return std::make_shared<ComputedColumn>(formula_.frozen(freezer));
  }

private:
  BoundFormula formula_;
  std::size_t formulas_a_read_ = 1;
};

} // namespace tickgraph
