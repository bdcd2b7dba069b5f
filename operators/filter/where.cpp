#include "base/errors.hpp"
#include "operators/bound_formula.hpp"
#include "operators/host_functions.hpp"
#include "operators/operations.hpp"
#include "storage/segments.hpp"

namespace tickgraph {
namespace {

class Where final : public Operator {
public:
  explicit Where(const Request& request) : Operator(request.environment) {
    const TableData& parent = *request.parent;
    const std::vector<Field> fields(parent.schema.begin(), parent.schema.end());
    for (const std::string& text : request.arguments.texts("filters")) {
      const Formula filter = Formula::filter(
          text, {fields, request.params, request.environment->functions->registry()});
      if (filter.uses().clock && parent.is_ticking()) {
        fail(ErrorKind::InvalidArgument,
             "\"{}\" reads the clock, but a filter tests each row once and would never drop it as "
             "time passes; store the time with update if that is what you want",
             text);
      }
      columns_.insert(columns_.end(), filter.columns().begin(), filter.columns().end());
      filters_.emplace_back(filter, parent.columns, parent,
                            mix_bits(request.random_seed + filters_.size()));
      limit_reuse(filters_.back().is_pure() ? Reuse::Always : Reuse::Never);
    }
    TableData table = parent;
    table.tracked = nullptr;
    define(std::move(table));
  }

private:
  Delta step(const Step& step) override {
    const Delta& in = *step.parents[0];
    const Moment moment{step.time, step.number};
    Delta out = table()->growth == Growth::Blink ? Delta{.removed = std::exchange(rows(), {})}
                                                 : follow_parent(in, rows());
    out.added = passing(in.added, moment);
    out.modified = rows().intersect(in.modified);
    out.modified_columns = in.modified_columns;
    if (in.modified_columns.has_any(columns_)) {
      const RowSet passed = passing(in.modified, moment);
      const RowSet lost = out.modified.minus(passed);
      out.added.insert(passed.minus(out.modified));
      out.removed.insert(out.shifts.undo(lost));
      out.modified = out.modified.intersect(passed);
      rows().remove(lost);
    }
    rows().insert(out.added);
    return out;
  }

  [[nodiscard]] RowSet passing(const RowSet& candidates, Moment moment) const {
    const auto segment_rows = static_cast<std::size_t>(settings().parallel_where_rows_per_segment);
    if (candidates.empty()) {
      return {};
    }
    if (candidates.size() <= segment_rows) {
      return passing_in_segment(candidates, moment);
    }
    const Segments segments(candidates, segment_rows);
    std::vector<RowSet> parts(segments.size());
    executor().run_if(!settings().disable_parallel_where, parts.size(), [&](std::size_t index) {
      parts[index] = passing_in_segment(segments[index], moment);
    });
    RowSetBuilder passed;
    for (const RowSet& part : parts) {
      passed.add_all(part);
    }
    return passed.finish();
  }

  /// Each filter sees only the rows that passed those before it, so one can guard the next.
  [[nodiscard]] RowSet passing_in_segment(const RowSet& candidates, Moment moment) const {
    RowSet left = filters_.empty() ? candidates : RowSet();
    for (const BoundFormula& filter : filters_) {
      RowSetBuilder passed;
      for_each_run(&filter == filters_.data() ? candidates : left,
                   [&](Keys keys) { filter.test(keys, moment, passed); });
      left = passed.finish();
    }
    return left;
  }

  std::vector<BoundFormula> filters_;
  std::vector<std::size_t> columns_;
};

} // namespace

void declare_filters(OperationKinds& kinds) {
  kinds.push_back({"where",
                   {{"filters", Parameter::Kind::Texts, true}},
                   [](const Request& request) { return std::make_unique<Where>(request); }});
}

} // namespace tickgraph
