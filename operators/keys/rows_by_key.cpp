#include "operators/keys/rows_by_key.hpp"

#include "storage/sorting.hpp"

#include <algorithm>

namespace tickgraph {
namespace {

/// Moving this many rows of a list costs about as much as editing a tree.
constexpr std::size_t most_moved_rows = 512;
constexpr std::size_t longest_list = std::size_t{1} << 30;
constexpr std::size_t prefetch_distance = 8;

/// As `std::lower_bound`, whose branches would be mispredicted half of the time.
template <class Pointer> Pointer first_from(Pointer first, Pointer last, RowKey row) {
  auto size = static_cast<std::size_t>(last - first);
  for (; size > 1; size -= size / 2) {
    first += size / 2 * std::size_t{first[size / 2 - 1] < row};
  }
  return first + (size == 1 && *first < row ? 1 : 0);
}

/// `keys` lie from `first` to `last`, and are so many that a bitmap is quicker than a sort.
RowSet row_set_of_dense(std::span<const RowKey> keys, RowKey first, RowKey last) {
  Array<std::uint64_t> bits(words_for(static_cast<std::size_t>(last - first) + 1));
  for (const RowKey key : keys) {
    set_bit(bits.data(), static_cast<std::size_t>(key - first));
  }
  RowSetBuilder rows;
  rows.add_chosen(Keys::range(first, static_cast<std::size_t>(last - first) + 1), bits.data());
  return rows.finish();
}

} // namespace

std::size_t KeyRows::rank(RowKey row) const {
  return is_tree() ? held_.tree->rank(row)
                   : static_cast<std::size_t>(first_from(list(), list() + size_, row) - list());
}

void KeyRows::copy(std::size_t first, std::size_t count, RowKey* out) const {
  if (is_tree()) {
    std::ranges::copy(held_.tree->slice(first, count).keys(), out);
  } else {
    std::copy_n(list() + first, count, out);
  }
}

void KeyRows::apply(const GroupDelta& part) {
  if (!is_tree() && suits_list(part)) {
    edit_list(part);
    return;
  }
  if (!is_tree()) {
    auto tree = std::make_unique<RowSet>(RowSet::of({list(), size_}));
    clear();
    held_.tree = tree.release();
    capacity_ = 0;
  }
  part.apply_to(*held_.tree);
  if (size() <= most_moved_rows / 4) {
    reallocate(size());
  }
}

bool KeyRows::suits_list(const GroupDelta& part) const {
  const std::size_t affordable = most_moved_rows + 8 * (part.removed.size() + part.added.size());
  const auto is_near_end = [&](std::span<const RowKey> rows) {
    return rows.empty() || size_ <= affordable || rows.front() > list()[size_ - affordable];
  };
  return size_ + part.added.size() <= longest_list && is_near_end(part.removed) &&
         (part.added.empty() || size_ <= affordable ||
          (part.moved_from.empty() && is_near_end(part.added)));
}

void KeyRows::edit_list(const GroupDelta& part) {
  RowKey* end = list() + size_;
  if (!part.removed.empty()) {
    RowKey* gone = first_from(list(), end, part.removed.front());
    RowKey* kept_end = gone;
    for (const RowKey row : part.removed.subspan(1)) {
      RowKey* const next = first_from(gone + 1, end, row);
      kept_end = std::copy(gone + 1, next, kept_end);
      gone = next;
    }
    end = std::copy(gone + 1, end, kept_end);
    size_ -= static_cast<std::uint32_t>(part.removed.size());
  }
  RowKey* unmoved = list();
  for (std::size_t index = 0; index < part.moved_from.size(); ++index) {
    unmoved = first_from(unmoved, end, part.moved_from[index]);
    *unmoved++ = part.moved_to[index];
  }

  const std::size_t needed = size_ + part.added.size();
  if (needed > capacity_) {
    reallocate(size_ == 0 ? needed : std::max<std::size_t>(needed, 2 * size_ + 2));
  } else if (capacity_ > 1 && 4 * needed < capacity_) {
    reallocate(needed <= 1 ? 1 : 2 * needed);
  }
  RowKey* const rows = list();
  std::size_t old = size_;
  for (std::size_t left = part.added.size(); left > 0; --left) {
    const RowKey row = part.added[left - 1];
    if (old > 0 && rows[old - 1] > row) {
      RowKey* const above = first_from(rows, rows + old, row);
      std::copy_backward(above, rows + old, rows + old + left);
      old = static_cast<std::size_t>(above - rows);
    }
    rows[old + left - 1] = row;
  }
  size_ = static_cast<std::uint32_t>(needed);
}

void KeyRows::reallocate(std::size_t capacity) {
  KeyRows moved;
  if (capacity > 1) {
    moved.held_.array = HeapAllocator<RowKey>().allocate(capacity);
    moved.capacity_ = static_cast<std::uint32_t>(capacity);
  }
  moved.size_ = static_cast<std::uint32_t>(size());
  copy(0, moved.size_, moved.list());
  std::swap(held_, moved.held_);
  std::swap(size_, moved.size_);
  std::swap(capacity_, moved.capacity_);
}

void KeyRows::clear() {
  if (is_tree()) {
    delete held_.tree;
  } else if (capacity_ > 1) {
    heap::free(held_.array);
  }
  size_ = 0;
  capacity_ = 1;
}

RowSet RowsByKey::rows_of(std::span<const Id> ids) const {
  std::size_t count = 0;
  for (const Id id : ids) {
    count += (*this)[id].size();
    (*this)[id].prefetch_first();
  }
  if (count == 0) {
    return {};
  }
  const Buffer buffer(count * sizeof(RowKey));
  const std::span keys(buffer.data<RowKey>(), count);
  RowKey* next = keys.data();
  for (const Id id : ids) {
    const KeyRows& rows = (*this)[id];
    rows.copy(0, rows.size(), next);
    next += rows.size();
  }
  const auto [first, last] = std::ranges::minmax(keys);
  return static_cast<std::size_t>(last - first) / 256 < count ? row_set_of_dense(keys, first, last)
                                                              : row_set_of_unsorted(keys);
}

void RowsByKey::apply(std::span<const GroupDelta> parts) {
  std::size_t bound = groups_.size();
  bool only_adds = true;
  for (const GroupDelta& part : parts) {
    only_adds = only_adds && part.removed.empty() && part.moved_from.empty();
    bound = std::max(bound, std::size_t{part.group} + 1);
  }
  groups_.resize(bound);
  for (std::size_t index = 0; index < parts.size(); ++index) {
    if (index + 2 * prefetch_distance < parts.size()) {
      __builtin_prefetch(&groups_[parts[index + 2 * prefetch_distance].group]);
      const GroupDelta& later = parts[index + prefetch_distance];
      // Additions mostly go to the end, but other edits search the list and move half of it.
      groups_[later.group].prefetch_last(only_adds ? 1 : 256);
    }
    KeyRows& rows = groups_[parts[index].group];
    key_count_ -= rows.size() > 0 ? 1 : 0;
    rows.apply(parts[index]);
    key_count_ += rows.size() > 0 ? 1 : 0;
  }
}

} // namespace tickgraph
