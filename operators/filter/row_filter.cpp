#include "operators/filter/row_filter.hpp"

#include "storage/segments.hpp"

namespace tickgraph {
namespace {

constexpr std::size_t forced_segments = 8;
/// With fewer, threads would wait for the last one.
constexpr std::size_t fewest_uneven_segments = 4;

/// The positions at which segments begin, and then the number of rows. Nothing if all segments are
/// to have the usual size.
std::vector<std::size_t> cuts_of(const RowSet& rows, const Settings& settings,
                                 std::span<const RowKey> good_starts) {
  const auto segment_rows = static_cast<std::size_t>(settings.parallel_where_rows_per_segment);
  std::vector<std::size_t> cuts = {0};
  if (settings.parallel_where_segments > 0 || rows.size() <= segment_rows) {
    const std::size_t count =
        std::min(rows.size(), settings.parallel_where_segments > 0
                                  ? static_cast<std::size_t>(settings.parallel_where_segments)
                                  : forced_segments);
    cuts.resize(count + 1);
    for (std::size_t index = 1; index <= count; ++index) {
      cuts[index] = rows.size() / count * index + std::min(index, rows.size() % count);
    }
    return cuts;
  }
  for (const RowKey start : good_starts) {
    if (const std::size_t position = rows.rank(start); position >= cuts.back() + segment_rows) {
      cuts.push_back(position);
    }
  }
  cuts.push_back(rows.size());
  return cuts.size() > fewest_uneven_segments ? cuts : std::vector<std::size_t>();
}

} // namespace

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
  const bool retests = in.modified_columns.has_any(tested_columns_);
  // One test of all rows keeps serial filters in row order, and barriers whole.
  const RowSet tested = retests ? in.added.unite(in.modified) : in.added;
  const RowSet passed = tested.empty() ? RowSet() : passing(tested, step);
  out.modified = rows().intersect(in.modified);
  out.modified_columns = in.modified_columns;
  if (retests) {
    expel(out.modified.minus(passed), out);
  }
  admit(passed.minus(out.modified), out);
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

RowSet RowFilter::in_segments(const RowSet& rows, const std::function<RowSet(const RowSet&)>& test,
                              std::span<const RowKey> good_starts) const {
  const auto segment_rows = static_cast<std::size_t>(settings().parallel_where_rows_per_segment);
  if (rows.size() <= (settings().force_parallel_where ? 1 : segment_rows)) {
    return test(rows);
  }
  const std::vector<std::size_t> cuts = cuts_of(rows, settings(), good_starts);
  const Segments segments(rows, segment_rows);
  std::vector<RowSet> parts(cuts.empty() ? segments.size() : cuts.size() - 1);
  executor().run_if(!settings().disable_parallel_where, parts.size(), [&](std::size_t index) {
    parts[index] = test(cuts.empty() ? segments[index]
                                     : rows.slice(cuts[index], cuts[index + 1] - cuts[index]));
  });
  RowSetBuilder passed;
  for (RowSet& part : parts) {
    passed.add_all(std::exchange(part, {}));
  }
  return passed.finish();
}

} // namespace tickgraph
