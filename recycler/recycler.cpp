#include "recycler/recycler.hpp"

#include "base/lock_free.hpp"

#include <boost/lockfree/stack.hpp>

#include <algorithm>
#include <cmath>

namespace tickgraph {
namespace {

/// Adds `step` unless the count has reached `bound` in that direction.
bool step_towards(std::atomic<std::int64_t>& count, std::int64_t step, std::int64_t bound) {
  std::int64_t seen = count.load();
  while (step > 0 ? seen < bound : seen > bound) {
    if (count.compare_exchange_weak(seen, seen + step)) {
      return true;
    }
  }
  return false;
}

} // namespace

struct Recycler::FreeList : LockFree<boost::lockfree::stack<void*>> {};

Recycler::Recycler(std::size_t block_bytes, std::int64_t floor, std::int64_t ceiling,
                   const MemoryAccount& account)
    : block_bytes_(block_bytes), floor_(floor), ceiling_(ceiling), account_(account),
      free_(std::make_unique<FreeList>()), capacity_(floor) {}

Recycler::~Recycler() { trim(); }

void* Recycler::take() {
  void* block = free_->pop();
  if (block == nullptr) {
    fewest_held_ = 0;
    return nullptr;
  }
  const std::int64_t left = --held_;
  for (std::int64_t fewest = fewest_held_;
       left < fewest && !fewest_held_.compare_exchange_weak(fewest, left);) {
  }
  return block;
}

void* Recycler::borrow() {
  ++borrows_;
  if (void* block = take()) {
    return block;
  }
  ++misses_;
  if (step_towards(turned_away_, -1, 0)) {
    step_towards(capacity_, 1, ceiling_);
  }
  const MemoryAccount::Use use(&account_);
  return heap::allocate(block_bytes_);
}

void Recycler::give_back(void* block) noexcept {
  if (step_towards(held_, 1, capacity_)) {
    try {
      free_->push(block);
      return;
    } catch (const std::bad_alloc&) {
      --held_;
    }
  }
  ++turned_away_;
  ++discards_;
  heap::free(block);
}

void Recycler::discard(std::int64_t count) {
  for (; count > 0; --count) {
    void* block = take();
    if (block == nullptr) {
      return;
    }
    ++discards_;
    heap::free(block);
  }
}

PoolStats Recycler::end_window(double fraction) {
  const auto unneeded =
      static_cast<std::int64_t>(std::ceil(fraction * static_cast<double>(fewest_held_)));
  std::int64_t shrunk = 0;
  while (shrunk < unneeded && step_towards(capacity_, -1, floor_)) {
    ++shrunk;
  }
  discard(shrunk);
  fewest_held_ = held_.load();
  return {capacity_, held_, borrows_.exchange(0), misses_.exchange(0), discards_.exchange(0)};
}

PoolStats Recycler::stats() const { return {capacity_, held_, borrows_, misses_, discards_}; }

void Recycler::trim() {
  capacity_ = floor_;
  turned_away_ = 0;
  discard(held_);
}

} // namespace tickgraph
