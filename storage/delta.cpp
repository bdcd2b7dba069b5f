#include "storage/delta.hpp"

#include <algorithm>

namespace tickgraph {

void Shifts::add(Shift shift) {
  if (shift.distance == 0) {
    return;
  }
  if (!ranges_.empty()) {
    Shift& last = ranges_.back();
    assert(last.last < shift.first && last.last + last.distance < shift.first + shift.distance);
    if (last.distance == shift.distance && last.last + 1 == shift.first) {
      last.last = shift.last;
      return;
    }
  }
  ranges_.push_back(shift);
}

namespace {

/// The keys of `rows` within the ranges, and the same keys at the ranges' other end.
std::pair<RowSet, RowSet> follow(std::span<const Shift> ranges, const RowSet& rows,
                                 bool backwards) {
  RowSetBuilder here;
  RowSetBuilder there;
  row_tree::Cursor cursor = rows.cursor();
  for (auto range = ranges.begin(); range != ranges.end() && cursor.valid(); ++range) {
    const std::int64_t offset = backwards ? range->distance : 0;
    const RowKey first = range->first + offset;
    const RowKey last = range->last + offset;
    cursor.seek(row_tree::word_of(first));
    row_tree::Cursor again = cursor;
    here.add_from(cursor, first, last);
    there.add_from(again, first, last, backwards ? -range->distance : range->distance);
  }
  return {here.finish(), there.finish()};
}

} // namespace

MovedRows Shifts::moved(const RowSet& rows) const {
  auto [from, to] = follow(ranges_, rows, false);
  return {std::move(from), std::move(to)};
}

MovedRows Shifts::moved_to(const RowSet& rows) const {
  auto [to, from] = follow(ranges_, rows, true);
  return {std::move(from), std::move(to)};
}

RowSet Shifts::undo(const RowSet& rows) const {
  if (empty()) {
    return rows;
  }
  const MovedRows moved = moved_to(rows);
  return rows.minus(moved.to).unite(moved.from);
}

ColumnSet ColumnSet::all(std::size_t count) {
  ColumnSet columns;
  for (std::size_t column = 0; column < count; ++column) {
    columns.add(column);
  }
  return columns;
}

void ColumnSet::add(std::size_t column) {
  if (column < 64) {
    set_bit(&first_, column);
    return;
  }
  others_.resize(std::max(others_.size(), column / 64));
  set_bit(others_.data(), column - 64);
}

bool ColumnSet::has(std::size_t column) const {
  return column < 64 ? test_bit(&first_, column)
                     : column / 64 <= others_.size() && test_bit(others_.data(), column - 64);
}

bool ColumnSet::has_any(std::span<const std::size_t> columns) const {
  return std::ranges::any_of(columns, [this](std::size_t column) { return has(column); });
}

MovedRows Delta::moved(const RowSet& rows_after) const {
  if (shifts.empty()) {
    return {};
  }
  return shifts.moved_to(shifts.moved_to(rows_after).to.minus(added));
}

void Delta::apply_to(RowSet& rows) const {
  rows.remove(removed);
  if (!shifts.empty()) {
    shifts.moved(rows).apply_to(rows);
  }
  rows.insert(added);
}

} // namespace tickgraph
