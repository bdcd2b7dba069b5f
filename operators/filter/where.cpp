#include "base/errors.hpp"
#include "operators/bound_formula.hpp"
#include "operators/filter/row_filter.hpp"
#include "operators/filter/where_in.hpp"
#include "operators/host_functions.hpp"
#include "operators/operations.hpp"

namespace tickgraph {
namespace {

class Where final : public RowFilter {
public:
  /// With `one_is_enough`, a row need not pass every filter.
  Where(const Request& request, bool one_is_enough)
      : RowFilter(request.environment), one_is_enough_(one_is_enough) {
    const TableData& parent = *request.parent;
    const std::vector<Field> fields(parent.schema.begin(), parent.schema.end());
    std::vector<std::size_t> columns;
    for (const std::string& text : request.arguments.texts("filters")) {
      const Formula filter = Formula::filter(
          text, {fields, request.params, request.environment->functions->registry()});
      if (filter.uses().clock && parent.is_ticking()) {
        fail(ErrorKind::InvalidArgument,
             "\"{}\" reads the clock, but a filter tests each row once and would never drop it as "
             "time passes; store the time with update if that is what you want",
             text);
      }
      columns.insert(columns.end(), filter.columns().begin(), filter.columns().end());
      filters_.emplace_back(filter, parent.columns, parent,
                            mix_bits(request.random_seed + filters_.size()));
      limit_reuse(filters_.back().is_pure() ? Reuse::Always : Reuse::Never);
    }
    define_filter(parent, parent.growth, std::move(columns));
  }

private:
  /// Each filter sees only the rows that those before it left open, so one can guard the next.
  [[nodiscard]] RowSet passing_in_segment(const RowSet& candidates,
                                          const Step& step) const override {
    RowSet open = candidates;
    for (const BoundFormula& filter : filters_) {
      RowSetBuilder passed;
      for_each_run(open, [&](Keys keys) { filter.test(keys, {step.time, step.number}, passed); });
      open = one_is_enough_ ? open.minus(passed.finish()) : passed.finish();
    }
    return one_is_enough_ ? candidates.minus(open) : open;
  }

  std::vector<BoundFormula> filters_;
  bool one_is_enough_;
};

} // namespace

void declare_filters(OperationKinds& kinds) {
  kinds.push_back({"where",
                   {{"filters", Parameter::Kind::Texts, true}},
                   [](const Request& request) { return std::make_unique<Where>(request, false); }});
  kinds.push_back({"where_one_of",
                   {{"filters", Parameter::Kind::Texts}},
                   [](const Request& request) { return std::make_unique<Where>(request, true); }});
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
