#include "base/errors.hpp"
#include "operators/concurrency.hpp"
#include "operators/filter/filter_views.hpp"
#include "operators/filter/row_filter.hpp"
#include "operators/filter/where_in.hpp"
#include "operators/host_functions.hpp"
#include "operators/operations.hpp"
#include "operators/pushdown/pushdown.hpp"

#include <algorithm>

namespace tickgraph {
namespace {

/// `where` and `where_one_of`.
class Where final : public RowFilter, public FilterLog {
public:
  /// With `one_is_enough`, a row need not pass every filter.
  Where(const Request& request, bool one_is_enough)
      : RowFilter(request.environment), one_is_enough_(one_is_enough) {
    const TableData& parent = *request.parent;
    const FormulaScope scope{parent.schema, request.params,
                             request.environment->functions->registry()};
    const Expressions expressions = request.arguments.expressions("filters");
    check_barriers(expressions, Role::Filter);
    std::vector<std::size_t> columns;
    std::uint64_t seed = request.random_seed;
    for (const Expression& expression : expressions) {
      const Formula filter = Formula::filter(expression.text(), scope);
      if (filter.uses().clock && parent.is_ticking()) {
        fail(ErrorKind::InvalidArgument,
             "\"{}\" reads the clock, but a filter tests each row once and would never drop it as "
             "time passes; use keep_last for a sliding window",
             expression.text());
      }
      columns.insert(columns.end(), filter.columns().begin(), filter.columns().end());
      const BoundFormula bound(filter, parent.columns, parent, mix_bits(seed++));
      limit_reuse(bound.is_pure() ? Reuse::Always : Reuse::Never);
      add(request, expression, bound, scope);
    }
    define_filter(parent, parent.growth, std::move(columns));
  }

private:
  /// Filters that may run in any order. All of them finish before the next stage begins.
  struct Stage {
    /// Nothing for a serial filter, which is alone in its stage.
    std::optional<Pushdown> pushdown;
    /// Those of its filters that declare a barrier.
    std::vector<Expression> with_barriers{};
    std::vector<BoundFormula> filters{};
  };

  void add(const Request& request, const Expression& expression, const BoundFormula& filter,
           const FormulaScope& scope) {
    if (is_stateful(expression, filter.formula(), settings().stateless_filters_by_default)) {
      stages_.push_back({std::nullopt, {}, {filter}});
      plans.push_back({expression.text(), "serial: tests every row, in order"});
      return;
    }
    if (stages_.empty() || !stages_.back().pushdown ||
        std::ranges::any_of(stages_.back().with_barriers, [&](const Expression& earlier) {
          return waits_for(expression, earlier);
        })) {
      stages_.emplace_back().pushdown.emplace(request, *this, one_is_enough_);
    }
    Stage& stage = stages_.back();
    if (!expression.declared_barriers().empty()) {
      stage.with_barriers.push_back(expression);
    }
    stage.filters.push_back(filter);
    plans.push_back({expression.text(), stage.pushdown.value().add(filter, scope)});
  }

  [[nodiscard]] RowSet passing(const RowSet& candidates, const Step& step) const override {
    RowSet open = candidates;
    for (const Stage& stage : stages_) {
      const RowSet passed = stage.pushdown ? run_stage(stage, *stage.pushdown, open, step)
                                           : test(stage, open, {}, step);
      open = one_is_enough_ ? open.minus(passed) : passed;
    }
    return one_is_enough_ ? candidates.minus(open) : open;
  }

  [[nodiscard]] RowSet run_stage(const Stage& stage, const Pushdown& pushdown,
                                 const RowSet& candidates, const Step& step) const {
    const Pushdown::Outcome outcome = pushdown.run(candidates, step.is_first_load);
    const auto test_segment = [&](const RowSet& rows) {
      return test(stage, rows, outcome.known, step);
    };
    return in_segments(outcome.open, std::cref(test_segment), outcome.group_starts)
        .unite(outcome.passed);
  }

  /// Each filter sees only the rows that those before it left open, so one can guard the next.
  [[nodiscard]] RowSet test(const Stage& stage, const RowSet& candidates,
                            std::span<const Verdicts> known, const Step& step) const {
    RowSet open = candidates;
    for (std::size_t index = 0; index < stage.filters.size(); ++index) {
      const RowSet decided =
          known.empty() ? RowSet()
                        : open.intersect(one_is_enough_ ? known[index].no : known[index].yes);
      RowSetBuilder passed;
      const BoundFormula& filter = stage.filters[index];
      const std::size_t rows_at_once =
          !stage.pushdown && has_calls_to_interleave(filter.formula()) ? 1 : block_rows;
      for_each_run(open.minus(decided), [&](Keys keys) {
        for (std::size_t first = 0; first < keys.size(); first += rows_at_once) {
          filter.test(keys.slice(first, std::min(rows_at_once, keys.size() - first)),
                      {step.time, step.number}, passed);
        }
      });
      open = one_is_enough_ ? open.minus(passed.finish()) : passed.finish().unite(decided);
    }
    return one_is_enough_ ? candidates.minus(open) : open;
  }

  std::vector<Stage> stages_;
  bool one_is_enough_;
};

} // namespace

void declare_filters(OperationKinds& kinds) {
  kinds.push_back(reading_other_rows(
      {"where", {{"filters", Parameter::Kind::Expressions, true}}, [](const Request& request) {
         return std::make_unique<Where>(request, false);
       }}));
  kinds.push_back(reading_other_rows(
      {"where_one_of", {{"filters", Parameter::Kind::Expressions}}, [](const Request& request) {
         return std::make_unique<Where>(request, true);
       }}));
  for (const bool keeps_matches : {true, false}) {
    kinds.push_back({keeps_matches ? "where_in" : "where_not_in",
                     {{.name = "filter_table", .kind = Parameter::Kind::Table, .alias = "table"},
                      {"cols", Parameter::Kind::Texts}},
                     [keeps_matches](const Request& request) {
                       const TablePtr& filter = request.table("filter_table");
                       const JoinKeys keys(request.parent->schema, filter->schema,
                                           request.arguments.texts("cols"));
                       return make_where_in(request.environment, request.parent, filter, keys,
                                            keeps_matches);
                     }});
  }
}

} // namespace tickgraph
