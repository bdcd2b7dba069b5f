#pragma once

#include <tickgraph/rows.hpp>

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <span>

namespace tickgraph {

inline constexpr RowKey no_row = -1;

/// A view of the row keys that one read or write touches: a range, or a list in any order.
class Keys {
public:
  Keys() = default;
  Keys(std::span<const RowKey> list) : list_(list.data()), size_(list.size()) {}

  static Keys range(RowKey first, std::size_t size) {
    Keys keys;
    keys.first_ = first;
    keys.size_ = size;
    keys.ascending_ = true;
    return keys;
  }

  /// For a list that is known to rise strictly.
  static Keys ascending(std::span<const RowKey> list) {
    if (!list.empty() && static_cast<std::size_t>(list.back() - list.front()) + 1 == list.size()) {
      return range(list.front(), list.size());
    }
    Keys keys(list);
    keys.ascending_ = true;
    return keys;
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool is_range() const { return list_ == nullptr; }
  [[nodiscard]] bool is_ascending() const { return ascending_; }
  /// A null pointer for a range.
  [[nodiscard]] const RowKey* list() const { return list_; }
  [[nodiscard]] RowKey operator[](std::size_t index) const {
    return is_range() ? first_ + static_cast<RowKey>(index) : list_[index];
  }

  [[nodiscard]] Keys slice(std::size_t first, std::size_t count) const {
    Keys part = *this;
    part.size_ = count;
    if (is_range()) {
      part.first_ += static_cast<RowKey>(first);
    } else {
      part.list_ += first;
    }
    return part;
  }

  void copy_to(RowKey* to) const {
    if (is_range()) {
      std::iota(to, to + size_, first_);
    } else {
      std::copy_n(list_, size_, to);
    }
  }

private:
  const RowKey* list_ = nullptr;
  RowKey first_ = 0;
  std::size_t size_ = 0;
  bool ascending_ = false;
};

} // namespace tickgraph
