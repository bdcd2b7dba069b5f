#include "operators/operator.hpp"

#include "operators/row_key_bits.hpp"

#include <algorithm>
#include <cassert>

namespace tickgraph {

Wake Operator::wake_to_blink() const {
  const bool has_rows_to_drop = table()->growth == Growth::Blink && !table()->rows().empty();
  return {.time = has_rows_to_drop ? Wake::next_cycle : Wake::never};
}

DeltaPtr Operator::run(const Step& step) {
  Delta own = this->step(step);
  if (own.modified.empty() != own.modified_columns.empty()) {
    own.modified = {};
    own.modified_columns = {};
  }
  const bool shares = std::exchange(shares_delta_, false);
  const Delta& delta = shares ? *step.parents[0] : own;
  if (own_rows_ && table_->growth == Growth::Blink) {
    own_rows_->blinked = delta.removed;
  }
  if (!stored_.empty()) {
    find_thin_blocks(delta.removed);
  }
  assert(!own_rows_ || rows().empty() || rows().last() < row_key_count);
  if (delta.empty()) {
    return nullptr;
  }
  return shares ? step.parents[0] : std::make_shared<const Delta>(std::move(own));
}

void Operator::find_thin_blocks(const RowSet& removed) {
  list_blocks(removed, suspect_blocks_);
  if (!vacated_.empty()) {
    list_blocks(std::exchange(vacated_, {}), suspect_blocks_);
  }
  for (const auto& column : stored_) {
    column->take_new_blocks(suspect_blocks_);
  }
  // The last block is where rows are appended, so it waits until it is no longer the last.
  const RowSet& live = table_->rows();
  const std::uint64_t last = live.empty() ? all_bits : block_of(live.last());
  const bool waits = std::erase(suspect_blocks_, last) > 0;
  if (!suspect_blocks_.empty()) {
    std::ranges::sort(suspect_blocks_);
    suspect_blocks_.erase(std::unique(suspect_blocks_.begin(), suspect_blocks_.end()),
                          suspect_blocks_.end());
    thin_blocks_ = thin_blocks(suspect_blocks_, live);
  }
  suspect_blocks_.assign(waits ? 1 : 0, last);
}

const TablePtr& Operator::load(std::span<const TablePtr> parents, std::int64_t step, Instant time) {
  std::vector<DeltaPtr> deltas;
  for (const TablePtr& parent : parents) {
    deltas.push_back(std::make_shared<Delta>(Delta{.added = parent->rows()}));
  }
  run({.parents = deltas, .number = step, .time = time, .is_first_load = true});
  offer_.reset();
  end_cycle();
  return table_;
}

bool Operator::needs_end_cycle() const {
  return !thin_blocks_.empty() || std::ranges::any_of(stored_, &ArrayColumn::needs_end_cycle);
}

void Operator::end_cycle() {
  for (const auto& column : stored_) {
    column->end_cycle(thin_blocks_);
  }
  thin_blocks_.clear();
}

void Operator::define(TableData table) {
  if (!table.tracked) {
    table.tracked = own_rows_ = std::make_shared<TrackedRows>();
  }
  table_ = std::make_shared<const TableData>(std::move(table));
}

std::shared_ptr<ArrayColumn> Operator::add_column(Type type, bool dense_keys) {
  return stored_.emplace_back(
      std::make_shared<ArrayColumn>(type, dense_keys ? Layout::Dense : Layout::Sparse,
                                    environment_->recyclers, environment_->new_blocks));
}

std::vector<ColumnPtr> Operator::add_columns(const Schema& schema, bool dense_keys) {
  std::vector<ColumnPtr> columns;
  for (const Field& field : schema) {
    columns.push_back(add_column(field.type, dense_keys));
  }
  return columns;
}

Cells Operator::move_stored(const Delta& delta) {
  if (delta.shifts.empty()) {
    const bool is_beyond =
        delta.added.empty() || delta.removed.empty() || delta.added.first() > delta.removed.last();
    return is_beyond || delta.added.intersect(delta.removed).empty() ? Cells::Unused
                                                                     : Cells::MaybeUsed;
  }
  const MovedRows moved = delta.moved(table_->rows());
  executor().run_if(moved.to.size() >= parallel_rows, stored_.size(),
                    [&](std::size_t column) { stored_[column]->move(moved); });
  vacate(moved.from);
  return Cells::MaybeUsed;
}

Delta follow_parent(const Delta& parent, RowSet& rows) {
  Delta delta{.removed = rows.intersect(parent.removed)};
  rows.remove(delta.removed);
  if (parent.shifts.empty() || rows.empty()) {
    return delta;
  }
  const auto ranges = parent.shifts.ranges();
  const RowKey last = rows.last();
  for (auto range = std::ranges::lower_bound(ranges, rows.first(), {}, &Shift::last);
       range != ranges.end() && range->first <= last; ++range) {
    delta.shifts.add(*range);
  }
  const MovedRows moved = delta.shifts.moved(rows);
  if (moved.from.empty()) {
    delta.shifts = {};
  }
  moved.apply_to(rows);
  return delta;
}

} // namespace tickgraph
