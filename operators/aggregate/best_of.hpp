#pragma once

#include "operators/aggregate/prefetch.hpp"
#include "recycler/heap.hpp"

#include <algorithm>
#include <iterator>
#include <memory>

namespace tickgraph {

/// The best of a bag of values, where `Worse(a, b)` says that b is better.
///
/// The others wait in a heap, and a removed one waits in a second heap until it surfaces, which
/// makes a change constant time on average. A bag of one value allocates nothing.
template <class T, class Worse> class BestOf {
public:
  [[nodiscard]] bool empty() const { return empty_; }
  [[nodiscard]] const T& best() const { return best_; }

  [[gnu::always_inline]] void prefetch(Depth depth) const {
    if (depth == Depth::Near) {
      __builtin_prefetch(others_.get());
    } else if (others_) {
      for (const Array<T>* heap : {&others_->waiting, &others_->removed}) {
        __builtin_prefetch(heap->data() + heap->size());
        __builtin_prefetch(heap->data() + heap->size() / 2);
      }
    }
  }

  /// For a bag that nothing will leave, which needs no others. Returns whether it is the new best.
  template <class Value> bool offer(const Value& value) {
    const bool wins = std::exchange(empty_, false) || Worse()(best_, value);
    if (wins) {
      best_ = value;
    }
    return wins;
  }

  /// Adds the value for a `sign` of +1, and removes it for -1.
  template <class Value> void change(const Value& value, int sign, bool values_leave) {
    if (!values_leave) {
      offer(value);
    } else if (sign > 0) {
      add(T(value));
    } else {
      remove(T(value));
    }
  }

  void add(T value) {
    if (std::exchange(empty_, false)) {
      best_ = std::move(value);
      return;
    }
    if (!others_) {
      others_ = std::make_unique<Others>();
    }
    if (Worse()(best_, value)) {
      std::swap(best_, value);
    }
    push(others_->waiting, std::move(value));
  }

  /// Needs a value that the bag has.
  void remove(T value) {
    if (!others_) {
      *this = {};
      return;
    }
    auto& [waiting, removed] = *others_;
    if (value != best_) {
      push(removed, std::move(value));
    } else {
      while (!removed.empty() && removed.front() == waiting.front()) {
        pop(removed);
        pop(waiting);
      }
      best_ = pop(waiting);
    }
    if (removed.size() == waiting.size()) {
      others_.reset();
    } else if (2 * removed.size() > waiting.size() + 16) {
      cancel_removed();
    }
  }

private:
  struct Others {
    Array<T> waiting;
    Array<T> removed;
  };

  static void push(Array<T>& heap, T value) {
    heap.push_back(std::move(value));
    std::ranges::push_heap(heap, Worse());
  }

  static T pop(Array<T>& heap) {
    std::ranges::pop_heap(heap, Worse());
    T top = std::move(heap.back());
    heap.pop_back();
    return top;
  }

  void cancel_removed() {
    // Sorted from best to worst, an array is a heap.
    const auto better = [](const T& a, const T& b) { return Worse()(b, a); };
    auto& [waiting, removed] = *others_;
    std::ranges::sort(waiting, better);
    std::ranges::sort(removed, better);
    Others kept;
    std::ranges::set_difference(waiting, removed, std::back_inserter(kept.waiting), better);
    *others_ = std::move(kept);
  }

  T best_{};
  std::unique_ptr<Others> others_;
  bool empty_ = true;
};

} // namespace tickgraph
