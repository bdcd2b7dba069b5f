#include "operators/history/delta_merger.hpp"

#include "operators/slice/positions.hpp"

namespace tickgraph {
namespace {

RowSet shift(RowSet& rows, const Shifts& shifts) {
  const MovedRows moved = shifts.moved(rows);
  moved.apply_to(rows);
  return moved.to;
}

} // namespace

RowSet changed_rows(const Delta& delta) {
  return delta.shifts.undo(delta.modified).unite(delta.removed);
}

RowSet DeltaMerger::old_keys_of(const RowSet& rows) const {
  const RowSet moved = rows.intersect(moved_);
  return moved.empty() ? rows
                       : rows.minus(moved).unite(keys_at(kept_old_, positions_of(kept_, moved)));
}

void DeltaMerger::add(const Delta& delta, const RowSet& changed) {
  const RowSet gone = delta.removed.minus(merged_.added);
  const RowSet modified = changed.minus(delta.removed).minus(merged_.added);
  const RowSet gone_old = old_keys_of(gone);
  merged_.removed.insert(gone_old);
  kept_old_.remove(gone_old);
  merged_.added.remove(delta.removed);
  merged_.modified.insert(modified);
  for (RowSet* rows : {&kept_, &moved_, &merged_.modified}) {
    rows->remove(gone);
  }
  if (!delta.shifts.empty()) {
    for (RowSet* rows : {&moved_, &merged_.modified, &merged_.added}) {
      shift(*rows, delta.shifts);
    }
    moved_.insert(shift(kept_, delta.shifts));
  }
  merged_.added.insert(delta.added);
  for (std::size_t column = 0; !modified.empty() && column < columns_; ++column) {
    if (delta.modified_columns.has(column)) {
      merged_.modified_columns.add(column);
    }
  }
}

Delta DeltaMerger::take() {
  for (const Stretch& stretch : stretches_between(old_keys_of(moved_), moved_)) {
    merged_.shifts.add(
        {stretch.from, stretch.from + (stretch.size - 1), stretch.to - stretch.from});
  }
  if (merged_.modified.empty()) {
    merged_.modified_columns = {};
  }
  // Letting go of the twin first leaves the tree unshared, so that it changes in place.
  kept_old_ = moved_ = {};
  kept_.insert(merged_.added);
  kept_old_ = kept_;
  return std::exchange(merged_, {});
}

} // namespace tickgraph
