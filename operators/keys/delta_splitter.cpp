#include "operators/keys/delta_splitter.hpp"

namespace tickgraph {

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
    : table_(std::move(table)), key_columns_(std::move(key_columns)), keys_(keys) {}

std::span<const GroupDelta> DeltaSplitter::split(const Delta& delta) {
  // A first load must not leave its memory behind.
  if (deltas_.capacity() > 2 * deltas_.size() + block_rows) {
    deltas_ = Array<GroupDelta>();
  }
  deltas_.clear();
  lists_.clear();

  const MovedRows changed = regrouped(delta);
  const RowSet removed = delta.removed.unite(changed.from);
  const RowSet added = delta.added.unite(changed.to);
  const RowSet modified = delta.modified.minus(changed.to);
  const MovedRows all_moved = delta.moved(table_->rows());
  const MovedRows moved{all_moved.from.minus(changed.from), all_moved.to.minus(changed.to)};

  scatter(removed, places_of(removed, Version::Previous), &GroupDelta::removed);
  const Array<std::uint32_t> moved_places = places_of(moved.to, Version::Current);
  scatter(moved.from, moved_places, &GroupDelta::moved_from);
  scatter(moved.to, moved_places, &GroupDelta::moved_to);
  scatter(added, places_of(added, Version::Current), &GroupDelta::added);
  scatter(modified, places_of(modified, Version::Current), &GroupDelta::modified);

  for (const GroupDelta& part : deltas_) {
    place_by_id_[part.group] = 0;
  }
  return deltas_;
}

Array<KeyTable::Id> DeltaSplitter::groups_of(const RowSet& rows, Version version) {
  Array<KeyTable::Id> groups(rows.size());
  KeyTable::Id* next = groups.data();
  std::vector<Chunk> values(rows.empty() ? 0 : key_columns_.size());
  for_each_run(rows, [&](Keys run) {
    for (std::size_t index = 0; index < values.size(); ++index) {
      values[index] = table_->columns[key_columns_[index]]->read(run, version);
    }
    keys_.find_or_add(values, run.size(), next);
    next += run.size();
  });
  return groups;
}

MovedRows DeltaSplitter::regrouped(const Delta& delta) {
  if (!delta.modified_columns.has_any(key_columns_)) {
    return {};
  }
  const RowSet before = delta.shifts.undo(delta.modified);
  const Array<KeyTable::Id> old_groups = groups_of(before, Version::Previous);
  const Array<KeyTable::Id> new_groups = groups_of(delta.modified, Version::Current);
  const Array<RowKey> old_rows = before.keys();
  const Array<RowKey> new_rows = delta.modified.keys();
  RowSetBuilder from;
  RowSetBuilder to;
  for (std::size_t index = 0; index < new_rows.size(); ++index) {
    if (old_groups[index] != new_groups[index]) {
      from.add(old_rows[index]);
      to.add(new_rows[index]);
    }
  }
  return {from.finish(), to.finish()};
}

Array<std::uint32_t> DeltaSplitter::places_of(const RowSet& rows, Version version) {
  Array<std::uint32_t> places = groups_of(rows, version);
  place_by_id_.resize(keys_.id_bound());
  for (std::uint32_t& place : places) {
    std::uint32_t& known = place_by_id_[place];
    if (known == 0) {
      deltas_.emplace_back().group = place;
      known = static_cast<std::uint32_t>(deltas_.size());
    }
    place = known - 1;
  }
  return places;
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
