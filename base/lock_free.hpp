#pragma once

#include "base/thread_sanitizer.hpp"

#include <new>

namespace tickgraph {

/// A Boost.Lockfree queue or stack of pointers, which grows on need.
template <class Container> class LockFree {
public:
  using Pointer = typename Container::value_type;

  void push(Pointer item) {
    const tsan::Checking unchecked(false);
    tsan::hand_over(item);
    if (!items_.push(item)) {
      throw std::bad_alloc();
    }
  }

  /// Null if it is empty.
  Pointer pop() {
    const tsan::Checking unchecked(false);
    Pointer item = nullptr;
    if (!items_.pop(item)) {
      return nullptr;
    }
    tsan::take_over(item);
    return item;
  }

private:
  Container items_{std::size_t{0}};
};

} // namespace tickgraph
