#pragma once

#include "base/bits.hpp"
#include "storage/interner.hpp"
#include "storage/keys.hpp"

#include <optional>

namespace tickgraph {

/// A row's stamp above its key: a bit that is clear for null, a word, and 63 bits.
using Stamp = UInt128;

inline constexpr std::uint64_t stamp_row_mask = ~std::uint64_t{0} >> 1;

constexpr RowKey row_of(Stamp stamp) { return static_cast<RowKey>(stamp & stamp_row_mask); }
/// Bounds for the rows that have the same value as `stamp`.
constexpr Stamp before_equals(Stamp stamp) { return stamp & ~Stamp{stamp_row_mask}; }
constexpr Stamp after_equals(Stamp stamp) { return stamp | stamp_row_mask; }

/// Encodes and compares stamps, in engine order and then by row. The word of a number is that of a
/// sort key, and the word of a string is its code in a dictionary of our own.
class StampOrder {
public:
  explicit StampOrder(Type type)
      : strings_(type.is_coded() ? std::make_unique<Interner>() : nullptr) {}

  /// Threads: any number, unless the stamps are strings.
  void encode(const Chunk& values, Keys rows, Stamp* stamps);
  [[nodiscard]] bool less(Stamp a, Stamp b) const { return strings_ ? text_less(a, b) : a < b; }

  [[nodiscard]] bool has_strings() const { return strings_ != nullptr; }
  [[nodiscard]] std::size_t string_count() const { return strings_ ? strings_->size() : 0; }
  /// Starts an empty dictionary and returns the old one. Every stamp still in use must be carried.
  DictionaryPtr forget_strings();
  void carry(Stamp& stamp, const Dictionary& old);

private:
  [[nodiscard]] bool text_less(Stamp a, Stamp b) const;

  std::unique_ptr<Interner> strings_;
};

/// The rows of one key in the order of their stamps, in short sorted arrays. The last array is at
/// hand, since that is where rows in time order are added and looked for.
class StampList {
public:
  /// Null pointers where there is none.
  struct Neighbours {
    const Stamp* below;
    const Stamp* above;
  };

  /// The tail is the leaf after the others.
  struct Place {
    std::size_t leaf;
    std::size_t index;
  };

  [[nodiscard]] bool empty() const { return tail_.empty(); }
  [[nodiscard]] Stamp last() const { return tail_.back(); }
  [[nodiscard]] bool is_all_below(Stamp bound, const StampOrder& order) const {
    return empty() || order.less(last(), bound);
  }

  /// For a stamp above all the others.
  void append(Stamp stamp) {
    if (tail_.size() == leaf_size) [[unlikely]] {
      split(leaves_.size(), leaf_size);
    }
    tail_.push_back(stamp);
  }
  void insert(Stamp stamp, const StampOrder& order);
  /// For a stamp that it holds.
  void erase(Stamp stamp, const StampOrder& order);

  /// The last stamp below `bound`, and the first that is not.
  [[nodiscard]] Neighbours around(Stamp bound, const StampOrder& order) const {
    if (is_all_below(bound, order)) {
      return {empty() ? nullptr : &tail_.back(), nullptr};
    }
    return neighbours_at(lower_bound(bound, order));
  }
  /// The same, but it first looks just beyond `guess`, which may be any place, and leaves its
  /// answer there. So bounds in time order need no search.
  [[nodiscard]] Neighbours around(Stamp bound, const StampOrder& order, Place& guess) const;
  /// Adds the rows of the stamps from `from` to before `to`. A missing bound is that end.
  void list_rows(std::optional<Stamp> from, std::optional<Stamp> to, const StampOrder& order,
                 Array<RowKey>& rows) const;

  void carry(StampOrder& order, const Dictionary& old);

private:
  static constexpr std::size_t leaf_size = 256;

  struct Leaf {
    Stamp last;
    Array<Stamp> stamps;
  };

  [[nodiscard]] const Array<Stamp>& stamps_of(std::size_t leaf) const {
    return leaf < leaves_.size() ? leaves_[leaf].stamps : tail_;
  }
  [[nodiscard]] Array<Stamp>& stamps_of(std::size_t leaf) {
    return leaf < leaves_.size() ? leaves_[leaf].stamps : tail_;
  }
  [[nodiscard]] Place lower_bound(Stamp bound, const StampOrder& order) const;
  [[nodiscard]] Neighbours neighbours_at(Place place) const;
  void split(std::size_t leaf, std::size_t count);

  /// None is empty, and the tail only if there are no others.
  Array<Leaf> leaves_;
  Array<Stamp> tail_;
};

} // namespace tickgraph
