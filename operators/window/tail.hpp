#pragma once

#include "operators/window/window.hpp"

#include <algorithm>

namespace tickgraph::window {

/// The items of a group's last rows, side by side.
template <class T> class Tail {
public:
  /// The position of its first item.
  [[nodiscard]] Position first() const { return first_; }
  [[nodiscard]] std::span<T> items() { return items_; }

  /// Where the next item goes.
  [[nodiscard]] const T* next() const { return items_.data() + items_.size(); }

  /// Its items, followed by room for `count` more. A long run is put in `scratch`, so that the
  /// group keeps no memory for it. `keep_from` must follow.
  std::span<T> extend(std::size_t count, Array<T>& scratch) {
    const std::size_t size = items_.size() + count;
    if (count <= std::max<std::size_t>(items_.size() / 2, 8)) {
      items_.resize(size);
      return items_;
    }
    scratch.resize(std::max(scratch.size(), size));
    std::ranges::move(items_, scratch.begin());
    return {scratch.data(), size};
  }

  /// Takes back what `extend` gave. It may drop the items before `position`.
  void keep_from(Position position, std::span<T> extended) {
    const auto dead = static_cast<std::size_t>(position - first_);
    if (extended.data() != items_.data()) {
      items_.resize(extended.size() - dead);
    } else if (3 * dead <= items_.size()) {
      return;
    }
    std::ranges::move(extended.subspan(dead), items_.begin());
    items_.resize(extended.size() - dead);
    first_ = position;
    if (items_.capacity() > 4 * items_.size() + 16) {
      items_.shrink_to_fit();
    }
  }

private:
  Array<T> items_;
  Position first_ = 0;
};

} // namespace tickgraph::window
