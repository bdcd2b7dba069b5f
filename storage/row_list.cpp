#include "storage/row_list.hpp"

#include <algorithm>

namespace tickgraph {
namespace {

/// Copying this many keys costs about as much as changing a shared row set.
constexpr std::size_t short_list = 512;

} // namespace

std::size_t RowList::rank(RowKey key) const {
  return tree_.empty()
             ? static_cast<std::size_t>(std::lower_bound(array(), array() + size_, key) - array())
             : tree_.rank(key);
}

void RowList::copy(std::size_t first, std::size_t count, RowKey* to) const {
  if (tree_.empty()) {
    std::copy_n(array() + first, count, to);
  } else if (count == 1) {
    *to = tree_.at(first);
  } else {
    for_each_run(count == size_ ? tree_ : tree_.slice(first, count), [&](Keys keys) {
      for (std::size_t index = 0; index < keys.size(); ++index) {
        *to++ = keys[index];
      }
    });
  }
}

void RowList::drop_first(std::size_t count) {
  size_ -= count;
  if (size_ == 0) {
    *this = {};
  } else if (!tree_.empty()) {
    tree_.remove(tree_.slice(0, count));
  } else {
    first_ += count;
    if (first_ + room_ > 4 * size_ + 16) {
      reallocate();
    }
  }
}

void RowList::change(std::span<const RowKey> removed, std::span<const RowKey> added) {
  if (tree_.empty()) {
    const auto leading = static_cast<std::size_t>(
        std::ranges::mismatch(removed, std::span(array(), size_)).in1 - removed.begin());
    drop_first(leading);
    removed = removed.subspan(leading);
    while (removed.empty() && !added.empty() && try_append(added.front())) {
      added = added.subspan(1);
    }
    if (removed.empty() && added.empty()) {
      return;
    }
    if (size_ <= short_list + 16 * (removed.size() + added.size())) {
      const std::size_t size = size_ - removed.size() + added.size();
      Buffer merged(size * sizeof(RowKey));
      RowKey* to = merged.data<RowKey>();
      const RowKey* from = array();
      const RowKey* const end = from + size_;
      while (!removed.empty() || !added.empty()) {
        const bool removes = added.empty() || (!removed.empty() && removed[0] <= added[0]);
        const RowKey* const stop = std::lower_bound(from, end, removes ? removed[0] : added[0]);
        to = std::copy(from, stop, to);
        from = stop;
        if (removes) {
          ++from;
          removed = removed.subspan(1);
        } else {
          *to++ = added[0];
          added = added.subspan(1);
        }
      }
      std::copy(from, end, to);
      use(std::move(merged), size);
      return;
    }
    RowSet tree = RowSet::of({array(), size_});
    *this = {};
    tree_ = std::move(tree);
  }
  tree_.remove(RowSet::of(removed));
  tree_.insert(RowSet::of(added));
  size_ = tree_.size();
  if (size_ < short_list / 2) {
    reallocate();
  }
}

void RowList::reallocate() {
  Buffer larger((2 * size_ + 2) * sizeof(RowKey));
  copy(0, size_, larger.data<RowKey>());
  use(std::move(larger), size_);
}

void RowList::use(Buffer buffer, std::size_t size) {
  buffer_ = std::move(buffer);
  first_ = 0;
  size_ = size;
  room_ = buffer_.size() / sizeof(RowKey) - size;
  tree_ = {};
}

} // namespace tickgraph
