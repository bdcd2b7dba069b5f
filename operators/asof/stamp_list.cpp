#include "operators/asof/stamp_list.hpp"

#include "operators/keys/ordered_word.hpp"
#include "storage/cells.hpp"

namespace tickgraph {
namespace {

constexpr Stamp has_value = Stamp{1} << 127;

constexpr Stamp stamp_of(std::uint64_t word, RowKey row) {
  return has_value | Stamp{word} << 63 | static_cast<std::uint64_t>(row);
}

constexpr std::uint32_t code_of(Stamp stamp) { return static_cast<std::uint32_t>(stamp >> 63); }

/// How many of `items` have a stamp below `bound`.
template <class Items, class StampOf>
std::size_t count_below(const Items& items, Stamp bound, const StampOrder& order, StampOf stamp) {
  if (order.has_strings() || items.empty()) {
    return static_cast<std::size_t>(
        std::ranges::lower_bound(items, bound, std::bind_front(&StampOrder::less, &order), stamp) -
        items.begin());
  }
  // Without a branch, the searches for several rows overlap.
  std::size_t first = 0;
  for (std::size_t size = items.size(); size > 1;) {
    const std::size_t half = size / 2;
    first += half & (0 - std::size_t{std::invoke(stamp, items[first + half - 1]) < bound});
    size -= half;
  }
  return first + std::size_t{std::invoke(stamp, items[first]) < bound};
}

} // namespace

void StampOrder::encode(const Chunk& values, Keys rows, Stamp* stamps) {
  if (strings_) {
    const Chunk own = strings_->recode(values);
    for (std::size_t index = 0; index < rows.size(); ++index) {
      stamps[index] = stamp_of(own.cells<std::uint32_t>()[index], rows[index]);
    }
  } else {
    visit_cell(values.type(), [&]<class T>(T) {
      const T* const cells = values.cells<T>().data();
      for (std::size_t index = 0; index < rows.size(); ++index) {
        stamps[index] = stamp_of(ordered_word(cells[index]), rows[index]);
      }
    });
  }
  for (std::size_t index = 0; values.validity() != nullptr && index < rows.size(); ++index) {
    stamps[index] &= values.is_null(index) ? Stamp{stamp_row_mask} : ~Stamp{0};
  }
}

bool StampOrder::text_less(Stamp a, Stamp b) const {
  if ((a & b & has_value) == 0 || code_of(a) == code_of(b)) {
    return a < b;
  }
  return strings_->entries()[code_of(a)] < strings_->entries()[code_of(b)];
}

DictionaryPtr StampOrder::forget_strings() {
  return std::exchange(strings_, std::make_unique<Interner>())->dictionary();
}

void StampOrder::carry(Stamp& stamp, const Dictionary& old) {
  if ((stamp & has_value) != 0) {
    stamp = stamp_of(strings_->intern(old[code_of(stamp)]), row_of(stamp));
  }
}

StampList::Place StampList::lower_bound(Stamp bound, const StampOrder& order) const {
  // Most searches end near the latest stamps, so they start with the last few leaves.
  constexpr std::size_t recent = 8;
  std::size_t leaf = 0;
  if (leaves_.size() > recent && order.less(leaves_[leaves_.size() - recent].last, bound)) {
    leaf = leaves_.size() - recent + 1;
  }
  leaf += count_below(std::span(leaves_).subspan(leaf), bound, order, &Leaf::last);
  return {leaf, count_below(stamps_of(leaf), bound, order, std::identity())};
}

StampList::Neighbours StampList::around(Stamp bound, const StampOrder& order, Place& guess) const {
  if (is_all_below(bound, order)) {
    return around(bound, order);
  }
  constexpr std::size_t near = 4;
  const Array<Stamp>& stamps = stamps_of(guess.leaf);
  std::size_t& index = guess.index;
  if (index > 0 && index + near <= stamps.size() && order.less(stamps[index - 1], bound) &&
      !order.less(stamps[index + near - 1], bound)) {
    index += count_below(std::span(stamps).subspan(index, near), bound, order, std::identity());
    return {&stamps[index - 1], &stamps[index]};
  }
  guess = lower_bound(bound, order);
  return neighbours_at(guess);
}

StampList::Neighbours StampList::neighbours_at(Place place) const {
  const auto [leaf, index] = place;
  const Stamp* const above = &stamps_of(leaf)[index];
  if (index > 0) {
    return {above - 1, above};
  }
  return {leaf > 0 ? &leaves_[leaf - 1].last : nullptr, above};
}

/// Makes a new leaf of the first `count` stamps of one.
void StampList::split(std::size_t leaf, std::size_t count) {
  Array<Stamp>& stamps = stamps_of(leaf);
  Array<Stamp> rest;
  rest.reserve(leaf_size);
  rest.assign(stamps.begin() + static_cast<std::ptrdiff_t>(count), stamps.end());
  stamps.resize(count);
  Leaf front{stamps.back(), std::exchange(stamps, std::move(rest))};
  leaves_.insert(leaves_.begin() + static_cast<std::ptrdiff_t>(leaf), std::move(front));
}

void StampList::insert(Stamp stamp, const StampOrder& order) {
  Place place = lower_bound(stamp, order);
  if (stamps_of(place.leaf).size() == leaf_size) {
    split(place.leaf, leaf_size / 2);
    place = lower_bound(stamp, order);
  }
  Array<Stamp>& stamps = stamps_of(place.leaf);
  stamps.insert(stamps.begin() + static_cast<std::ptrdiff_t>(place.index), stamp);
}

void StampList::erase(Stamp stamp, const StampOrder& order) {
  const auto [leaf, index] = lower_bound(stamp, order);
  Array<Stamp>& stamps = stamps_of(leaf);
  assert(index < stamps.size() && stamps[index] == stamp);
  stamps.erase(stamps.begin() + static_cast<std::ptrdiff_t>(index));
  if (stamps.size() * 8 <= stamps.capacity()) {
    stamps.shrink_to_fit();
  }
  if (!stamps.empty()) {
    if (leaf < leaves_.size()) {
      leaves_[leaf].last = stamps.back();
    }
    return;
  }
  if (leaf < leaves_.size()) {
    leaves_.erase(leaves_.begin() + static_cast<std::ptrdiff_t>(leaf));
  } else if (!leaves_.empty()) {
    tail_ = std::move(leaves_.back().stamps);
    leaves_.pop_back();
  }
  if (leaves_.size() * 8 <= leaves_.capacity()) {
    leaves_.shrink_to_fit();
  }
}

void StampList::list_rows(std::optional<Stamp> from, std::optional<Stamp> to,
                          const StampOrder& order, Array<RowKey>& rows) const {
  for (Place at = from ? lower_bound(*from, order) : Place{0, 0}; at.leaf <= leaves_.size();
       at = {at.leaf + 1, 0}) {
    for (const Stamp stamp : std::span(stamps_of(at.leaf)).subspan(at.index)) {
      if (to && !order.less(stamp, *to)) {
        return;
      }
      rows.push_back(row_of(stamp));
    }
  }
}

void StampList::carry(StampOrder& order, const Dictionary& old) {
  for (std::size_t leaf = 0; leaf <= leaves_.size(); ++leaf) {
    for (Stamp& stamp : stamps_of(leaf)) {
      order.carry(stamp, old);
    }
  }
  for (Leaf& leaf : leaves_) {
    leaf.last = leaf.stamps.back();
  }
}

} // namespace tickgraph
