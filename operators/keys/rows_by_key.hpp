#pragma once

#include "operators/keys/delta_splitter.hpp"

namespace tickgraph {

/// The rows of one key, in ascending order and in 16 bytes. One row lies in place and more in an
/// array, which becomes a `RowSet` when an edit would move much of it.
class KeyRows {
public:
  KeyRows() = default;
  KeyRows(KeyRows&& other) noexcept
      : held_(other.held_), size_(other.size_), capacity_(std::exchange(other.capacity_, 1)) {}
  KeyRows& operator=(KeyRows&&) = delete;
  ~KeyRows() { clear(); }

  [[nodiscard]] std::size_t size() const { return is_tree() ? held_.tree->size() : size_; }
  [[nodiscard]] RowKey operator[](std::size_t index) const {
    return is_tree() ? held_.tree->at(index) : list()[index];
  }
  /// How many of its rows are below `row`.
  [[nodiscard]] std::size_t rank(RowKey row) const;
  /// Copies `count` rows, from the one with rank `first` on.
  void copy(std::size_t first, std::size_t count, RowKey* out) const;

  void apply(const GroupDelta& part);

  void prefetch_first() const {
    if (capacity_ > 1) {
      __builtin_prefetch(held_.array);
    }
  }
  void prefetch_last(std::size_t count) const {
    const std::size_t reach = std::min<std::size_t>(size_, count);
    for (std::size_t back = 0; capacity_ > 1 && back <= reach; back += 64 / sizeof(RowKey)) {
      __builtin_prefetch(held_.array + size_ - back);
    }
  }

private:
  [[nodiscard]] bool is_tree() const { return capacity_ == 0; }
  [[nodiscard]] const RowKey* list() const { return capacity_ == 1 ? &held_.only : held_.array; }
  [[nodiscard]] RowKey* list() { return capacity_ == 1 ? &held_.only : held_.array; }

  [[nodiscard]] bool suits_list(const GroupDelta& part) const;
  void edit_list(const GroupDelta& part);
  /// Moves the rows, from any form, to a list.
  void reallocate(std::size_t capacity);
  void clear();

  union {
    RowKey only;
    RowKey* array;
    RowSet* tree;
  } held_{};
  std::uint32_t size_ = 0;
  std::uint32_t capacity_ = 1;
};

/// A table's rows by the id of their key. Its const methods may run on several threads at once.
class RowsByKey {
public:
  using Id = KeyTable::Id;

  /// Empty for any id that it has not seen, and so for `KeyTable::no_id`.
  [[nodiscard]] const KeyRows& operator[](Id id) const {
    return id < groups_.size() ? groups_[id] : none_;
  }
  /// How many keys have rows.
  [[nodiscard]] std::size_t key_count() const { return key_count_; }
  /// The rows of all of `ids`, which has no repeats.
  [[nodiscard]] RowSet rows_of(std::span<const Id> ids) const;

  /// Follows the parts of one delta.
  void apply(std::span<const GroupDelta> parts);

private:
  Array<KeyRows> groups_;
  KeyRows none_;
  std::size_t key_count_ = 0;
};

} // namespace tickgraph
