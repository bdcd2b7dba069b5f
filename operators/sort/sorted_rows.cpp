#include "operators/sort/sorted_rows.hpp"

#include <algorithm>

namespace tickgraph {
namespace {

/// Keeps row keys below 2^43, which leaves bits for operations that multiply them.
constexpr std::int64_t label_limit = std::int64_t{1} << 31;
constexpr std::int64_t label_spacing = 1 << 12;
/// The searches that advance in step, so that their cache misses overlap.
constexpr std::size_t search_group = 32;
constexpr std::size_t searches_per_part = 2048;
constexpr std::size_t most_rows_of_short_leaf = 256;

/// The used slots of some leaves, as a stream of words.
template <class Leaves, class Read> class SlotStream {
public:
  SlotStream(const Leaves& leaves, Read read) : leaves_(leaves), read_(read) {}

  /// Moves to a word that has keys left. False at the end.
  bool fill() {
    for (; bits == 0 && next_ < leaves_.size() * block_words; ++next_) {
      std::tie(base, bits) = read_(leaves_[next_ / block_words], next_ % block_words);
    }
    return bits != 0;
  }

  RowKey pop() {
    const RowKey key = base + static_cast<RowKey>(lowest_bit(bits));
    bits &= bits - 1;
    return key;
  }

  RowKey base = 0;
  std::uint64_t bits = 0;

private:
  const Leaves& leaves_;
  Read read_;
  std::size_t next_ = 0;
};

} // namespace

std::uint32_t SortedRows::leaf_for(const KeyWords& keys, std::size_t index) const {
  const std::uint64_t word = keys[0][index];
  std::size_t leaf = 0;
  for (std::size_t size = leaves_.size(); size > 1;) {
    const std::size_t half = size / 2;
    bool reaches = first_words_[leaf + half] < word;
    if (first_words_[leaf + half] == word) [[unlikely]] {
      const SortedLeaf& tied = *leaves_[leaf + half];
      reaches = !order_.less(keys, index, tied.entries, tied.next_used(0));
    }
    leaf += half * std::size_t{reaches};
    size -= half;
  }
  return static_cast<std::uint32_t>(leaf);
}

void SortedRows::find_gaps(const KeyWords& keys, std::size_t first, std::span<Place> gaps) const {
  for (std::size_t index = 0; index < gaps.size(); ++index) {
    gaps[index] = {leaf_for(keys, first + index), 0};
  }
  // Steps of half a block down to 1, and 1 again, reach every gap from 0 to a whole block.
  for (std::uint32_t round = block_rows / 2;; round /= 2) {
    const std::uint32_t step = std::max(round, 1U);
    for (std::size_t index = 0; index < gaps.size(); ++index) {
      Place& gap = gaps[index];
      const SortedLeaf& leaf = *leaves_[gap.leaf];
      const std::size_t slot = leaf.next_used(gap.slot + step - 1);
      const bool below = slot < block_rows && order_.less(leaf.entries, slot, keys, first + index);
      gap.slot += step * std::uint32_t{below};
      __builtin_prefetch(leaf.entries[0] + gap.slot + step / 2);
    }
    if (round == 0) {
      return;
    }
  }
}

Array<SortedRows::Place> SortedRows::find_gaps(const KeyWords& keys, Executor& executor) const {
  Array<Place> gaps(keys.size());
  executor.run_if(true, divide_up(gaps.size(), searches_per_part), [&](std::size_t part) {
    const std::size_t end = std::min(gaps.size(), (part + 1) * searches_per_part);
    for (std::size_t first = part * searches_per_part; first < end; first += search_group) {
      find_gaps(keys, first, std::span(gaps).subspan(first, std::min(search_group, end - first)));
    }
  });
  return gaps;
}

Array<SortedRows::Place> SortedRows::locate(const KeyWords& keys, Executor& executor) const {
  Array<Place> places = find_gaps(keys, executor);
  for (Place& place : places) {
    place.slot = static_cast<std::uint32_t>(leaves_[place.leaf]->next_used(place.slot));
    assert(place.slot < block_rows);
  }
  return places;
}

void SortedRows::erase(Place place) {
  leaves_[place.leaf]->erase(place.slot);
  erased_in_.push_back(place.leaf);
}

void SortedRows::tidy() {
  std::ranges::sort(erased_in_, std::greater());
  erased_in_.erase(std::unique(erased_in_.begin(), erased_in_.end()), erased_in_.end());
  for (const std::size_t index : erased_in_) {
    const std::size_t count = leaves_[index]->count;
    if (count == 0) {
      drop_leaf(index);
    } else if (index + 1 < leaves_.size() && count + leaves_[index + 1]->count <= block_rows / 8) {
      respread(index, 2, {}, 0, {});
    } else {
      note_first_word(index);
    }
  }
  erased_in_.clear();
}

void SortedRows::insert(const KeyWords& keys, Executor& executor) {
  if (keys.size() == 0) {
    return;
  }
  if (leaves_.empty()) {
    respread(0, 0, keys, 0, Array<std::uint32_t>(keys.size()));
    return;
  }
  // Keys beyond either end are packed tight: they usually come from a clock, and need no gaps.
  const auto count_below = [&](const SortedLeaf& leaf, std::size_t slot) {
    std::size_t count = 0;
    for (std::size_t step = std::bit_floor(keys.size()); step > 0; step /= 2) {
      if (count + step <= keys.size() && order_.less(keys, count + step - 1, leaf.entries, slot)) {
        count += step;
      }
    }
    return count;
  };
  const bool is_short = leaves_.front()->slots() < block_rows;
  const std::size_t first =
      is_short ? 0 : count_below(*leaves_.front(), leaves_.front()->next_used(0));
  const std::size_t last =
      is_short ? keys.size() : count_below(*leaves_.back(), leaves_.back()->last_used());
  const Array<Place> places = first < last ? find_gaps(keys, executor) : Array<Place>();

  // From the last leaf down, so that new leaves do not move those still to come.
  Array<std::uint32_t> gaps;
  for (std::size_t end = last, begin = last; end > first; end = begin) {
    const std::size_t index = places[end - 1].leaf;
    while (begin > first && places[begin - 1].leaf == index) {
      --begin;
    }
    gaps.resize(end - begin);
    std::ranges::transform(std::span(places).subspan(begin, end - begin), gaps.begin(),
                           &Place::slot);
    if (!touch(index).insert_locally(keys, begin, gaps)) {
      respread(index, 1, keys, begin, gaps);
    }
  }
  append(keys, last);
  prepend(keys, first);
}

void SortedRows::append(const KeyWords& keys, std::size_t first) {
  if (first == keys.size()) {
    return;
  }
  std::size_t index = leaves_.size() - 1;
  std::size_t slot = touch(index).last_used() + 1;
  add_leaves(index + 1, (slot + keys.size() - first - 1) / block_rows);
  for (std::size_t key = first; key < keys.size(); ++key, ++slot) {
    leaves_[index + slot / block_rows]->put(slot % block_rows, keys, key, true);
  }
  while (++index < leaves_.size()) {
    note_first_word(index);
  }
}

void SortedRows::prepend(const KeyWords& keys, std::size_t count) {
  if (count == 0) {
    return;
  }
  const std::size_t room = touch(0).next_used(0);
  const std::size_t added = divide_up(count - std::min(count, room), block_rows);
  add_leaves(0, added);
  std::size_t slot = added * block_rows + room - count;
  for (std::size_t key = 0; key < count; ++key, ++slot) {
    leaves_[slot / block_rows]->put(slot % block_rows, keys, key, true);
  }
  for (std::size_t index = 0; index <= added; ++index) {
    note_first_word(index);
  }
}

/// Spreads the entries of `leaf_count` leaves, and the keys that `gaps` places in the first of
/// them, evenly over leaves that are at most half full.
void SortedRows::respread(std::size_t index, std::size_t leaf_count, const KeyWords& keys,
                          std::size_t first, std::span<const std::uint32_t> gaps) {
  std::size_t total = gaps.size();
  std::vector<SortedLeaf> old;
  for (std::size_t leaf = index; leaf < index + leaf_count; ++leaf) {
    total += old.emplace_back(touch(leaf)).count;
  }
  const bool is_short =
      starts_small_ && leaf_count == leaves_.size() && total <= most_rows_of_short_leaf;
  const std::size_t slots = is_short ? 4 * std::bit_ceil(total) : block_rows;
  for (std::size_t leaf = index; leaf < index + leaf_count; ++leaf) {
    SortedLeaf& emptied = *leaves_[leaf];
    emptied.entries = KeyWords(order_.words(), slots);
    emptied.count = 0;
    emptied.used = {};
  }
  const std::size_t parts = divide_up(total, block_rows / 2);
  for (; leaf_count > parts; --leaf_count) {
    drop_leaf(index + parts);
  }
  add_leaves(index + leaf_count, parts - leaf_count, slots);

  // In 32.32 fixed point, which spares a division for each entry.
  const std::uint64_t stride =
      static_cast<std::uint64_t>((static_cast<UInt128>(parts * slots) << 32) / total);
  UInt128 position = stride / 2;
  const auto place = [&](const KeyWords& from, std::size_t entry, bool is_fresh) {
    const auto slot = static_cast<std::size_t>(position >> 32);
    leaves_[index + slot / block_rows]->put(slot % block_rows, from, entry, is_fresh);
    position += stride;
  };
  std::size_t placed = 0;
  const auto place_keys_before = [&](std::size_t slot) {
    for (; placed < gaps.size() && gaps[placed] <= slot; ++placed) {
      place(keys, first + placed, true);
    }
  };
  for (const SortedLeaf& leaf : old) {
    for_each_set_bit(leaf.used.data(), block_rows, [&](std::size_t slot) {
      place_keys_before(slot);
      place(leaf.entries, slot, false);
    });
  }
  place_keys_before(block_rows);
  for (std::size_t leaf = index; leaf < index + parts; ++leaf) {
    note_first_word(leaf);
  }
}

SortedLeaf& SortedRows::touch(std::size_t index) {
  SortedLeaf& leaf = *leaves_[index];
  if (!std::exchange(leaf.touched, true)) {
    before_.push_back({leaf.label, leaf.used});
    touched_.push_back(&leaf);
  }
  return leaf;
}

void SortedRows::note_first_word(std::size_t index) {
  first_words_[index] = leaves_[index]->entries[0][leaves_[index]->next_used(0)];
}

void SortedRows::drop_leaf(std::size_t index) {
  const auto at = static_cast<std::ptrdiff_t>(index);
  dropped_.push_back(std::move(leaves_[index]));
  leaves_.erase(leaves_.begin() + at);
  first_words_.erase(first_words_.begin() + at);
}

void SortedRows::add_leaves(std::size_t index, std::size_t count, std::size_t slots) {
  if (count == 0) {
    return;
  }
  std::vector<LeafPtr> added(count);
  for (LeafPtr& leaf : added) {
    leaf = std::make_unique<SortedLeaf>(order_.words(), slots);
    leaf->touched = true;
    touched_.push_back(leaf.get());
  }
  const auto at = static_cast<std::ptrdiff_t>(index);
  leaves_.insert(leaves_.begin() + at, std::make_move_iterator(added.begin()),
                 std::make_move_iterator(added.end()));
  first_words_.insert(first_words_.begin() + at, count, 0);
  label_leaves(index, index + count);
}

/// Labels new leaves. Where there is no room, it relabels neighbours too, and the more of them, the
/// more room it leaves, so that a busy spot does so ever more rarely.
void SortedRows::label_leaves(std::size_t first, std::size_t end) {
  for (std::int64_t needed = 1;;) {
    const auto count = static_cast<std::int64_t>(end - first);
    const bool at_front = first == 0;
    const bool at_back = end == leaves_.size();
    const std::int64_t below = at_front ? -1 : static_cast<std::int64_t>(leaves_[first - 1]->label);
    const std::int64_t above =
        at_back ? label_limit : static_cast<std::int64_t>(leaves_[end]->label);
    std::int64_t spacing = (above - below) / (count + 1);
    if (spacing >= needed || (at_front && at_back)) {
      spacing = at_front || at_back ? std::min(spacing, label_spacing) : spacing;
      const std::int64_t slack = above - below - spacing * (count + 1);
      std::int64_t label = below + (at_front ? (at_back ? slack / 2 : slack) : 0);
      for (std::size_t index = first; index < end; ++index) {
        touch(index).label = static_cast<std::uint64_t>(label += spacing);
      }
      return;
    }
    const std::size_t width = end - first;
    first -= std::min(first, width);
    end = std::min(leaves_.size(), end + width);
    needed = std::min(label_spacing, 4 * static_cast<std::int64_t>(end - first));
  }
}

/// Shifts keep order, so pairing the old keys of the touched leaves with the new ones finds them.
SortedRows::Changes SortedRows::finish() {
  std::erase_if(touched_, [](const SortedLeaf* leaf) { return leaf->count == 0; });
  std::ranges::sort(touched_, {}, &SortedLeaf::label);
  std::vector<const Before*> before(before_.size());
  std::ranges::transform(before_, before.begin(), [](const Before& leaf) { return &leaf; });
  std::ranges::sort(before, {}, &Before::label);
  SlotStream old_keys(before, [](const Before* leaf, std::size_t word) {
    return std::pair(static_cast<RowKey>(leaf->label * block_rows + word * 64), leaf->used[word]);
  });

  Changes changes;
  RowSetBuilder added;
  RowSetBuilder from;
  RowSetBuilder to;
  for (SortedLeaf* leaf : touched_) {
    for (std::size_t word = 0; word < block_words; ++word) {
      const RowKey base = leaf->key_of(word * 64);
      std::uint64_t rewritten = std::exchange(leaf->fresh[word], 0) & leaf->used[word];
      added.add_bits(base, rewritten);
      for (std::uint64_t kept = leaf->used[word] & ~rewritten; kept != 0 && old_keys.fill();
           kept &= kept - 1) {
        if (old_keys.base == base && old_keys.bits == kept) {
          old_keys.bits = 0;
          break;
        }
        const RowKey old_key = old_keys.pop();
        const RowKey key = base + static_cast<RowKey>(lowest_bit(kept));
        if (key != old_key) {
          changes.shifts.add({old_key, old_key, key - old_key});
          from.add(old_key);
          to.add(key);
          rewritten |= kept & -kept;
        }
      }
      for_each_set_bit(&rewritten, 64, [&](std::size_t bit) {
        changes.keys.push_back(base + static_cast<RowKey>(bit));
        changes.parent_rows.push_back(leaf->entries.row(word * 64 + bit));
      });
    }
    leaf->touched = false;
  }
  changes.added = added.finish();
  changes.moved = {from.finish(), to.finish()};
  before_.clear();
  touched_.clear();
  dropped_.clear();
  return changes;
}

} // namespace tickgraph
