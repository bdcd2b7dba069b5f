#include "operators/filter/row_filter.hpp"

#include "storage/segments.hpp"

namespace tickgraph {

void RowFilter::define_filter(TableData parent, Growth growth,
                              std::vector<std::size_t> tested_columns) {
  tested_columns_ = std::move(tested_columns);
  parent.tracked = nullptr;
  parent.growth = growth;
  define(std::move(parent));
}

Delta RowFilter::step(const Step& step) {
  const Delta& in = *step.parents[0];
  Delta out = table()->growth == Growth::Blink ? Delta{.removed = std::exchange(rows(), {})}
                                               : follow_parent(in, rows());
  out.added = passing(in.added, step);
  out.modified = rows().intersect(in.modified);
  out.modified_columns = in.modified_columns;
  rows().insert(out.added);
  if (in.modified_columns.has_any(tested_columns_)) {
    const RowSet passed = passing(in.modified, step);
    const RowSet gained = passed.minus(out.modified);
    expel(out.modified.minus(passed), out);
    admit(gained, out);
  }
  return out;
}

void RowFilter::admit(const RowSet& passing, Delta& out) {
  out.added.insert(passing);
  rows().insert(passing);
}

void RowFilter::expel(const RowSet& failing, Delta& out) {
  out.removed.insert(out.shifts.undo(failing));
  out.modified = out.modified.minus(failing);
  rows().remove(failing);
}

RowSet RowFilter::passing(const RowSet& candidates, const Step& step) const {
  const auto segment_rows = static_cast<std::size_t>(settings().parallel_where_rows_per_segment);
  if (candidates.empty()) {
    return {};
  }
  if (candidates.size() <= segment_rows) {
    return passing_in_segment(candidates, step);
  }
  const Segments segments(candidates, segment_rows);
  std::vector<RowSet> parts(segments.size());
  executor().run_if(!settings().disable_parallel_where, parts.size(), [&](std::size_t index) {
    parts[index] = passing_in_segment(segments[index], step);
  });
  RowSetBuilder passed;
  for (const RowSet& part : parts) {
    passed.add_all(part);
  }
  return passed.finish();
}

} // namespace tickgraph
