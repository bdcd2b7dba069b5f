#pragma once

#include "base/pool_stats.hpp"
#include "recycler/heap.hpp"

#include <atomic>
#include <cstdint>
#include <memory>

namespace tickgraph {

/// A pool of equal blocks whose capacity follows its traffic, between a floor and a ceiling.
/// Threads: any, without locks.
class Recycler {
public:
  /// New blocks are charged to `account`, which must outlive the pool.
  Recycler(std::size_t block_bytes, std::int64_t floor, std::int64_t ceiling,
           const MemoryAccount& account);
  Recycler(const Recycler&) = delete;
  Recycler& operator=(const Recycler&) = delete;
  ~Recycler();

  /// A block with arbitrary content. Finding the pool empty grows it by one if it has turned away a
  /// block that it has not yet grown for.
  [[nodiscard]] void* borrow();
  /// Keeps the block, or frees it if the pool is full.
  void give_back(void* block) noexcept;

  /// Gives up `fraction`, rounded up, of the blocks that it held throughout the window.
  PoolStats end_window(double fraction);
  /// For the window so far.
  [[nodiscard]] PoolStats stats() const;
  /// Frees all that it holds and returns to its floor.
  void trim();

private:
  struct FreeList;
  using Count = std::atomic<std::int64_t>;

  void* take();
  void discard(std::int64_t count);

  std::size_t block_bytes_;
  std::int64_t floor_;
  std::int64_t ceiling_;
  const MemoryAccount& account_;
  std::unique_ptr<FreeList> free_;
  Count capacity_;
  Count held_ = 0;
  Count turned_away_ = 0;
  Count fewest_held_ = 0;
  Count borrows_ = 0;
  Count misses_ = 0;
  Count discards_ = 0;
};

} // namespace tickgraph
