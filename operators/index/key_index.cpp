#include "operators/index/key_index.hpp"

#include "storage/sorting.hpp"

#include <algorithm>
#include <mutex>

namespace tickgraph {

KeyIndex::KeyIndex(const TablePtr& source, const std::vector<std::size_t>& key_columns)
    : source_(source), key_columns_(key_columns), keys_(source->schema.fields_at(key_columns)),
      splitter_(source, key_columns, keys_) {}

std::unique_lock<std::shared_mutex> KeyIndex::lock_to_write() {
  is_wanted_ = true;
  std::unique_lock lock(mutex_);
  is_wanted_ = false;
  is_wanted_.notify_all();
  return lock;
}

KeyIndex::Change KeyIndex::follow(const Delta& delta, std::int64_t step) {
  const auto lock = lock_to_write();
  keys_.sweep(row_sets_.size(), [this](Id id) { return row_by_id_[id] != no_row; });
  Change change{splitter_.regroup(delta), {}, {}};
  const std::span<const GroupDelta> parts = splitter_.split_membership(delta, change.source);
  row_by_id_.resize(keys_.id_bound(), no_row);

  const RowKey first_new_row = next_row_;
  Array<RowKey> removed;
  Array<RowKey> modified;
  for (const GroupDelta& part : parts) {
    const bool is_new = row_by_id_[part.group] == no_row;
    const RowKey row = is_new ? next_row_++ : row_by_id_[part.group];
    RowSet& rows = row_sets_[row];
    if (!is_new) {
      previous_row_sets_.emplace(row, rows);
    }
    part.apply_to(rows);
    if (is_new) {
      change.key_rows.push_back(part.added[0]);
    } else {
      (rows.empty() ? removed : modified).push_back(row);
    }
    if (is_new || rows.empty()) {
      last_change_step_ = step;
      set_row(part.group, is_new ? row : no_row);
    }
  }
  for (const RowKey row : removed) {
    row_sets_.erase(row);
  }
  change.delta = {.removed = row_set_of_unsorted(removed),
                  .added = RowSet::range(first_new_row, change.key_rows.size()),
                  .modified = row_set_of_unsorted(modified)};
  change.delta.modified_columns.add(key_columns_.size());
  return change;
}

void KeyIndex::set_row(Id id, RowKey row) {
  const RowKey previous = std::exchange(row_by_id_[id], row);
  if (source_->is_ticking()) {
    previous_rows_.emplace(id, previous);
  }
}

void KeyIndex::end_cycle() {
  previous_row_sets_ = RowSets();
  if (!previous_rows_.empty()) {
    const auto lock = lock_to_write();
    previous_rows_ = FlatMap<Id, RowKey>();
  }
}

std::optional<std::vector<std::size_t>>
KeyIndex::places_of(const TableData& table, std::span<const std::size_t> columns) const {
  if (table.tracked != source_->tracked) {
    return std::nullopt;
  }
  std::vector<std::size_t> places;
  places.reserve(columns.size());
  for (const std::size_t column : columns) {
    // One column may be a key twice, under two names.
    const auto key = std::ranges::find_if(key_columns_, [&](const std::size_t& own) {
      return source_->columns[own] == table.columns[column] &&
             std::ranges::count(places, &own - key_columns_.data()) == 0;
    });
    if (key == key_columns_.end()) {
      return std::nullopt;
    }
    places.push_back(static_cast<std::size_t>(key - key_columns_.begin()));
  }
  return places;
}

const RowSet& KeyIndex::row_set(RowKey row, Version version) const {
  const auto saved =
      version == Version::Previous ? previous_row_sets_.find(row) : previous_row_sets_.end();
  return saved != previous_row_sets_.end() ? saved->second : row_sets_.at(row);
}

void KeyIndex::look_up(std::span<const Chunk> keys, std::size_t count, RowKey* rows,
                       Version version) const {
  std::array<Id, block_rows> found; // NOLINT(*-member-init)
  is_wanted_.wait(true);
  const std::shared_lock lock(mutex_);
  keys_.find(keys, count, found.data());
  std::transform(found.data(), found.data() + count, rows,
                 [this](Id id) { return id < row_by_id_.size() ? row_by_id_[id] : no_row; });
  for (std::size_t index = 0; version == Version::Previous && index < count; ++index) {
    if (const auto saved = previous_rows_.find(found[index]); saved != previous_rows_.end()) {
      rows[index] = saved->second;
    }
  }
}

} // namespace tickgraph
