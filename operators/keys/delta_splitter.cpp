#include "operators/keys/delta_splitter.hpp"

namespace tickgraph {
namespace {

/// Adds `more`, which are other rows, to `rows`, and their groups to `groups` in the same order.
void include(const RowSet& more, Array<KeyTable::Id> more_groups, RowSet& rows,
             Array<KeyTable::Id>& groups) {
  if (rows.empty()) {
    groups = std::move(more_groups);
  } else if (!more.empty()) {
    const Array<RowKey> ours = rows.keys();
    const Array<RowKey> theirs = more.keys();
    groups.resize(ours.size() + theirs.size());
    for (std::size_t kept = ours.size(), left = theirs.size(); left > 0;) {
      KeyTable::Id& group = groups[kept + left - 1];
      group = kept > 0 && ours[kept - 1] > theirs[left - 1] ? groups[--kept] : more_groups[--left];
    }
  }
  rows.insert(more);
}

} // namespace

void GroupDelta::apply_to(RowSet& rows) const {
  if (!removed.empty()) {
    rows.remove(RowSet::of(removed));
  }
  if (!moved_from.empty()) {
    MovedRows{RowSet::of(moved_from), RowSet::of(moved_to)}.apply_to(rows);
  }
  if (!added.empty()) {
    rows.insert(RowSet::of(added));
  }
}

DeltaSplitter::DeltaSplitter(TablePtr table, std::vector<std::size_t> key_columns, KeyTable& keys)
    : table_(std::move(table)), key_columns_(std::move(key_columns)),
      reader_(*table_, key_columns_), keys_(keys) {}

std::span<const GroupDelta> DeltaSplitter::split(const Delta& delta) {
  const Regrouping change = regroup(delta);
  split_membership(delta, change);
  const RowSet modified = delta.modified.minus(change.rekeyed.to);
  scatter(modified, places_of(groups_of(modified, Version::Current)), &GroupDelta::modified);
  return deltas_;
}

std::span<const GroupDelta> DeltaSplitter::split_membership(const Delta& delta,
                                                            const Regrouping& change) {
  const MovedRows all_moved = delta.moved(table_->rows());
  const MovedRows moved{all_moved.from.minus(change.rekeyed.from),
                        all_moved.to.minus(change.rekeyed.to)};
  const std::size_t most_groups =
      std::min(keys_.size(), change.removed.size() + moved.to.size() + change.added.size() +
                                 delta.modified.size());
  for (const GroupDelta& part : deltas_) {
    place_by_id_[part.group] = 0;
  }
  // A first load must not leave its memory behind.
  if (deltas_.capacity() > 2 * most_groups + block_rows) {
    deltas_ = Array<GroupDelta>();
  }
  deltas_.clear();
  deltas_.reserve(most_groups);
  lists_.clear();

  scatter(change.removed, places_of(change.removed_groups), &GroupDelta::removed);
  const Array<std::uint32_t> moved_places = places_of(groups_of(moved.to, Version::Current));
  scatter(moved.from, moved_places, &GroupDelta::moved_from);
  scatter(moved.to, moved_places, &GroupDelta::moved_to);
  scatter(change.added, places_of(change.added_groups), &GroupDelta::added);
  return deltas_;
}

Regrouping DeltaSplitter::regroup(const Delta& delta) {
  Regrouping change{{},
                    delta.removed,
                    groups_of(delta.removed, Version::Previous),
                    delta.added,
                    groups_of(delta.added, Version::Current)};
  if (!delta.modified_columns.has_any(key_columns_)) {
    return change;
  }
  const RowSet before = delta.shifts.undo(delta.modified);
  Array<KeyTable::Id> old_groups = groups_of(before, Version::Previous);
  Array<KeyTable::Id> new_groups = groups_of(delta.modified, Version::Current);
  const Array<RowKey> old_rows = before.keys();
  const Array<RowKey> new_rows = delta.modified.keys();
  RowSetBuilder from;
  RowSetBuilder to;
  std::size_t count = 0;
  for (std::size_t index = 0; index < new_rows.size(); ++index) {
    if (old_groups[index] != new_groups[index]) {
      from.add(old_rows[index]);
      to.add(new_rows[index]);
      old_groups[count] = old_groups[index];
      new_groups[count++] = new_groups[index];
    }
  }
  old_groups.resize(count);
  new_groups.resize(count);
  change.rekeyed = {from.finish(), to.finish()};
  include(change.rekeyed.from, std::move(old_groups), change.removed, change.removed_groups);
  include(change.rekeyed.to, std::move(new_groups), change.added, change.added_groups);
  return change;
}

Array<KeyTable::Id> DeltaSplitter::groups_of(const RowSet& rows, Version version) {
  Array<KeyTable::Id> groups(rows.size());
  KeyTable::Id* next = groups.data();
  for_each_run(rows, [&](Keys run) {
    reader_.find_or_add(keys_, run, version, next);
    next += run.size();
  });
  return groups;
}

Array<std::uint32_t> DeltaSplitter::places_of(Array<KeyTable::Id> groups) {
  place_by_id_.resize(keys_.id_bound());
  for (std::size_t index = 0; index < groups.size(); ++index) {
    __builtin_prefetch(&place_by_id_[groups[std::min(index + 16, groups.size() - 1)]]);
    std::uint32_t& entry = groups[index];
    std::uint32_t& known = place_by_id_[entry];
    if (known == 0) {
      deltas_.emplace_back().group = entry;
      known = static_cast<std::uint32_t>(deltas_.size());
    }
    entry = known - 1;
  }
  return groups;
}

void DeltaSplitter::scatter(const RowSet& rows, std::span<const std::uint32_t> places,
                            std::span<const RowKey> GroupDelta::* list) {
  if (rows.empty()) {
    return;
  }
  RowKey* const sorted = lists_.emplace_back(rows.size() * sizeof(RowKey)).data<RowKey>();
  Array<std::size_t> next(deltas_.size());
  for (const std::uint32_t place : places) {
    ++next[place];
  }
  std::size_t start = 0;
  for (std::size_t place = 0; place < next.size(); ++place) {
    deltas_[place].*list = {sorted + start, next[place]};
    start += std::exchange(next[place], start);
  }
  const std::uint32_t* place = places.data();
  for_each_run(rows, [&](Keys run) {
    for (std::size_t index = 0; index < run.size(); ++index) {
      sorted[next[*place++]++] = run[index];
    }
  });
}

} // namespace tickgraph
