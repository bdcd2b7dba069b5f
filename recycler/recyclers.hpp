#pragma once

#include "recycler/recycler.hpp"

#include <tickgraph/settings.hpp>

#include <array>
#include <deque>
#include <string>

namespace tickgraph {

/// The shapes of the blocks that the pools hold.
struct BlockShapes {
  std::size_t cells_per_block;
  std::size_t in_use_bytes;
  std::size_t directory_node_bytes;
  std::size_t directory_in_use_bytes;
};

/// A pool for each element type, and the pool of in-use bitmaps that they share.
struct PoolFamily {
  std::array<Recycler*, element_count> by_element{};
  Recycler* in_use = nullptr;

  [[nodiscard]] Recycler& of(Element element) const {
    return *by_element[static_cast<std::size_t>(element)];
  }
};

/// All the pools of one runtime.
class Recyclers {
public:
  struct Named {
    Named(std::string pool_name, std::size_t block_bytes, std::int64_t floor, std::int64_t ceiling,
          const MemoryAccount& account)
        : name(std::move(pool_name)), pool(block_bytes, floor, ceiling, account) {}

    std::string name;
    Recycler pool;
  };

  Recyclers(const Settings& settings, const BlockShapes& shapes,
            std::shared_ptr<MemoryBudget> budget);

  /// For the previous values of dense columns, and of sparse ones.
  [[nodiscard]] const PoolFamily& dense() const { return dense_; }
  [[nodiscard]] const PoolFamily& sparse() const { return sparse_; }
  /// For the nodes of sparse columns' directories. Level 0 is the top.
  [[nodiscard]] const PoolFamily& sparse_level(std::size_t level) const { return levels_[level]; }

  [[nodiscard]] std::deque<Named>& all() { return pools_; }
  /// What the pools hold or have lent.
  [[nodiscard]] std::size_t bytes() const { return account_.bytes(); }
  void trim();

private:
  template <class Bytes>
  PoolFamily add_family(std::string_view prefix, std::string_view suffix,
                        const PoolSettings& settings, Bytes block_bytes, std::size_t in_use_bytes);

  MemoryAccount account_;
  std::deque<Named> pools_;
  PoolFamily dense_;
  PoolFamily sparse_;
  std::array<PoolFamily, sparse_levels> levels_;
};

} // namespace tickgraph
