#pragma once

#include "operators/bound_formula.hpp"
#include "operators/operations.hpp"
#include "operators/pushdown/filter_log.hpp"
#include "operators/pushdown/techniques.hpp"

namespace tickgraph {

/// Decides what it can of some filters, whose order does not matter, before any row is tested.
class Pushdown {
public:
  struct Outcome {
    /// The rows that pass, and those on which the filters must still run.
    RowSet passed;
    RowSet open;
    /// For each filter, or empty if nothing is known.
    std::vector<Verdicts> known;
    /// The keys at which the row groups of `open` begin.
    std::vector<RowKey> group_starts{};
  };

  /// With `one_is_enough`, a row need not pass every filter.
  Pushdown(const Request& request, const FilterLog& log, bool one_is_enough);

  /// Returns the names of the techniques that suit it, on the table's present rows.
  std::string add(const BoundFormula& filter, const FormulaScope& scope);

  [[nodiscard]] Outcome run(const RowSet& candidates, bool is_first_load) const;

private:
  struct Filter {
    BoundFormula formula;
    /// Null if nothing is known of its columns.
    std::unique_ptr<const Condition> condition;
    /// Its largest parts that each read one column.
    std::vector<const Condition*> leaves{};
  };
  class Run;

  [[nodiscard]] std::string describe(const Filter& filter) const;
  [[nodiscard]] std::vector<Zone> zones(const Condition& leaf, const RowSet& rows) const;

  EnvironmentPtr environment_;
  TablePtr table_;
  const FilterLog& log_;
  bool one_is_enough_;
  std::vector<Filter> filters_;
};

} // namespace tickgraph
