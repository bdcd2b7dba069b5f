#include "operators/asof/as_of_index.hpp"

#include "operators/join/longs.hpp"
#include "operators/operator.hpp"
#include "storage/sorting.hpp"

namespace tickgraph {

AsOfIndex::AsOfIndex(AsOfSide left, AsOfSide right, AsOfRule rule,
                     std::span<const Field> key_fields)
    : left_(std::move(left)), right_(std::move(right)), rule_(rule), keys_(key_fields),
      order_(left_.table->schema[left_.columns.back()].type) {}

template <class Visit>
void AsOfIndex::for_each_entry(const AsOfSide& side, const RowSet& rows, Version version,
                               Visit visit) {
  for_each_run(rows, [&](Keys run) {
    const Buffer buffer(run.size() * (sizeof(Stamp) + sizeof(Id)));
    auto* const stamps = buffer.data<Stamp>();
    auto* const ids = reinterpret_cast<Id*>(stamps + run.size());
    side.keys.find_or_add(keys_, run, version, ids);
    groups_.resize(keys_.id_bound());
    order_.encode(side.stamps(run, version), run, stamps);
    for (std::size_t index = 0; index < run.size(); ++index) {
      visit(stamps[index], ids[index]);
    }
  });
}

void AsOfIndex::erase_left(const RowSet& rows) {
  for_each_entry(left_, rows, Version::Previous,
                 [&](Stamp stamp, Id group) { groups_[group].left.erase(stamp, order_); });
  row_count_ -= rows.size();
  has_erased_ = has_erased_ || !rows.empty();
}

void AsOfIndex::insert_left(const RowSet& rows, Executor& executor) {
  Array<Entry> late;
  for_each_entry(left_, rows, Version::Current, [&](Stamp stamp, Id group) {
    StampList& list = groups_[group].left;
    if (list.is_all_below(stamp, order_)) {
      list.append(stamp);
    } else {
      late.push_back({stamp, group});
    }
  });
  insert_late(late, &Group::left, executor);
  row_count_ += rows.size();
}

void AsOfIndex::erase_right(const RowSet& rows, Effect effect) {
  for_each_entry(right_, rows, Version::Previous, [&](Stamp stamp, Id group) {
    groups_[group].right.erase(stamp, order_);
    note_change({stamp, group, effect});
  });
  row_count_ -= rows.size();
  has_erased_ = has_erased_ || !rows.empty();
}

void AsOfIndex::insert_right(const RowSet& rows, Effect effect, Executor& executor) {
  Array<Entry> late;
  for_each_entry(right_, rows, Version::Current, [&](Stamp stamp, Id id) {
    Group& group = groups_[id];
    if (!group.right.is_all_below(stamp, order_)) {
      late.push_back({stamp, id});
      note_change({stamp, id, effect});
      return;
    }
    // Looking ahead, only left rows after the last right row can reach one that follows it.
    if (!rule_.looks_ahead || group.right.empty() ||
        !group.left.is_all_below(left_bound(group.right.last()), order_)) {
      note_change({stamp, id, effect});
    }
    group.right.append(stamp);
  });
  insert_late(late, &Group::right, executor);
  row_count_ += rows.size();
}

void AsOfIndex::touch_right(const RowSet& rows) {
  for_each_entry(right_, rows, Version::Current,
                 [&](Stamp stamp, Id group) { note_change({stamp, group}); });
}

/// Inserts rows that came out of order. Many are sorted first, so that each lands beside the last.
void AsOfIndex::insert_late(std::span<const Entry> entries, StampList Group::* list,
                            Executor& executor) {
  Array<std::uint32_t> sorted;
  if (entries.size() >= block_rows && !order_.has_strings()) {
    Array<std::uint64_t> groups(entries.size());
    Array<std::uint64_t> words(entries.size());
    for (std::size_t index = 0; index < entries.size(); ++index) {
      groups[index] = entries[index].group;
      words[index] = static_cast<std::uint64_t>(entries[index].stamp >> 63);
    }
    sorted = sorted_order(std::array<const std::uint64_t*, 2>{groups.data(), words.data()},
                          entries.size(), executor);
  }
  constexpr std::size_t prefetch_distance = 8;
  for (std::size_t index = 0; index < entries.size(); ++index) {
    if (index + prefetch_distance < sorted.size()) {
      __builtin_prefetch(&entries[sorted[index + prefetch_distance]]);
    }
    const Entry& entry = entries[sorted.empty() ? index : sorted[index]];
    (groups_[entry.group].*list).insert(entry.stamp, order_);
  }
}

inline void AsOfIndex::note_change(const Entry& change) {
  const StampList& left = groups_[change.group].left;
  if (rule_.looks_ahead ? !left.empty() : !left.is_all_below(left_bound(change.stamp), order_)) {
    changes_.push_back({before_equals(change.stamp), change.group, change.effect});
  }
}

/// Leaves one change for each stamp of each key, in order, with the greatest effect among them.
void AsOfIndex::merge_changes() {
  std::ranges::sort(changes_, [this](const Entry& a, const Entry& b) {
    if (a.group != b.group) {
      return a.group < b.group;
    }
    return a.stamp != b.stamp ? order_.less(a.stamp, b.stamp) : a.effect > b.effect;
  });
  const auto repeats = std::ranges::unique(changes_, [](const Entry& a, const Entry& b) {
    return a.group == b.group && a.stamp == b.stamp;
  });
  changes_.erase(repeats.begin(), repeats.end());
}

AsOfIndex::Restamped AsOfIndex::restamp() {
  merge_changes();
  const Array<Entry> changes = std::exchange(changes_, {});
  const bool ahead = rule_.looks_ahead;
  Restamped out;
  for (std::size_t index = 0; index < changes.size(); ++index) {
    const auto [stamp, id, effect] = changes[index];
    const Group& group = groups_[id];
    // A change reaches left rows until the next right row takes over. Stopping at the next change
    // too visits each left row once, however many rows were removed around it.
    const auto [below, above] = group.right.around(ahead ? stamp : after_equals(stamp), order_);
    const Stamp* const match = ahead ? above : below;
    const Stamp* end = ahead ? below : above;
    if (const std::size_t next = ahead ? index - 1 : index + 1;
        next < changes.size() && changes[next].group == id &&
        (end == nullptr || order_.less(changes[next].stamp, *end) != ahead)) {
      end = &changes[next].stamp;
    }
    const std::optional<Stamp> near = left_bound(stamp);
    const auto far = end != nullptr ? std::optional(left_bound(*end)) : std::nullopt;
    const std::size_t first = out.left_rows.size();
    group.left.list_rows(ahead ? far : near, ahead ? near : far, order_, out.left_rows);
    out.right_rows.resize(out.left_rows.size(), match != nullptr ? row_of(*match) : no_row);
    if (effect == Effect::NewValues) {
      out.modified.insert(out.modified.end(),
                          out.left_rows.begin() + static_cast<std::ptrdiff_t>(first),
                          out.left_rows.end());
    }
  }
  return out;
}

std::vector<Chunk> AsOfIndex::look_up(const RowSet& left_rows, Executor& executor) {
  const Segments segments(left_rows, block_rows);
  std::vector<Chunk> results(segments.size());
  const bool in_parallel = left_rows.size() >= parallel_rows && !order_.has_strings();
  if (in_parallel) {
    keys_.prepare_to_find();
  }
  const bool equals_are_below = rule_.takes_equal != rule_.looks_ahead;
  executor.run_if(in_parallel, results.size(), [&](std::size_t segment) {
    const AllKeys keys(segments[segment]);
    const Keys rows = keys.keys();
    Array<Id> ids(rows.size());
    Array<Stamp> stamps(rows.size());
    left_.keys.find(keys_, rows, ids.data());
    order_.encode(left_.stamps(rows), rows, stamps.data());
    results[segment] = Chunk(Type::Long, rows.size());
    const auto matches = results[segment].mutable_cells<RowKey>();
    std::array<StampList::Place, 256> guesses{};
    for (std::size_t index = 0; index < matches.size(); ++index) {
      const Stamp* match = nullptr;
      if (ids[index] != KeyTable::no_id) {
        const auto [below, above] = groups_[ids[index]].right.around(
            equals_are_below ? after_equals(stamps[index]) : before_equals(stamps[index]), order_,
            guesses[ids[index] % guesses.size()]);
        match = rule_.looks_ahead ? above : below;
      }
      matches[index] = match != nullptr ? row_of(*match) : no_row;
    }
    null_negatives(results[segment]);
  });
  return results;
}

void AsOfIndex::forget_the_dead() {
  if (has_erased_ && keys_.size() > 2 * keys_after_sweep_ + 1024 + groups_.size() / 8) {
    keys_.keep_only(
        [this](Id id) { return !groups_[id].left.empty() || !groups_[id].right.empty(); });
    keys_after_sweep_ = keys_.size();
    has_erased_ = false;
  }
  if (order_.string_count() > 2 * row_count_ + block_rows + groups_.size()) {
    const DictionaryPtr old = order_.forget_strings();
    for (Group& group : groups_) {
      group.left.carry(order_, *old);
      group.right.carry(order_, *old);
    }
  }
}

} // namespace tickgraph
