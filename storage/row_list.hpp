#pragma once

#include "storage/row_set.hpp"

namespace tickgraph {

/// The row keys of one group, ascending. Copies are cheap and keep their keys, but only the newest
/// may be changed.
///
/// It is a plain array, to which copies share a prefix, while rows join at the end and leave at the
/// front. A long list that changes in the middle becomes a row set.
class RowList {
public:
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] RowKey at(std::size_t position) const {
    return tree_.empty() ? array()[position] : tree_.at(position);
  }
  /// How many of its keys are below `key`.
  [[nodiscard]] std::size_t rank(RowKey key) const;
  void copy(std::size_t first, std::size_t count, RowKey* to) const;

  /// Asks for the memory that a copy and an append touch.
  [[gnu::always_inline]] void prefetch() const {
    __builtin_prefetch(buffer_ ? buffer_.data<RowKey>() - 1 : nullptr);
    __builtin_prefetch(array() + size_);
  }

  /// Does nothing, and returns false, where that would not be quick.
  bool try_append(RowKey key) {
    if (!tree_.empty() || (size_ > 0 && key < array()[size_ - 1])) {
      return false;
    }
    if (room_ == 0) {
      reallocate();
    }
    --room_;
    array()[size_++] = key;
    return true;
  }
  void drop_first(std::size_t count);
  /// Both ascend.
  void change(std::span<const RowKey> removed, std::span<const RowKey> added);

private:
  [[nodiscard]] RowKey* array() const { return buffer_.data<RowKey>() + first_; }
  /// Moves the keys to an array of their own, with room for as many again.
  void reallocate();
  void use(Buffer buffer, std::size_t size);

  Buffer buffer_;
  std::size_t first_ = 0;
  std::size_t size_ = 0;
  std::size_t room_ = 0;
  RowSet tree_;
};

} // namespace tickgraph
