#pragma once

#include "recycler/recyclers.hpp"

#include <tickgraph/rows.hpp>

#include <functional>
#include <map>

namespace tickgraph {

inline constexpr std::size_t block_words = block_rows / 64;

constexpr std::uint64_t block_of(RowKey key) {
  return static_cast<std::uint64_t>(key) / block_rows;
}
constexpr std::size_t offset_of(RowKey key) { return static_cast<std::size_t>(key) % block_rows; }

/// Which cells of a block were overwritten in this cycle, and whether they were null.
struct SavedCells {
  std::array<std::uint64_t, block_words> in_use;
  std::array<std::uint64_t, block_words> validity;
};

/// `block_rows` consecutive cells of a column.
struct Block {
  Buffer cells;
  /// Empty while no cell is null.
  Buffer validity{};
  /// Borrowed from the recyclers until the cycle ends, once a cell is overwritten.
  void* previous_cells = nullptr;
  SavedCells* saved = nullptr;
  bool previous_had_nulls = false;
  DictionaryPtr dictionary{};
  /// Set while the block is packed: `cells` then has just the cells at these ascending offsets.
  Buffer packed_offsets{};
  /// Until the cycle ends, the block as it was when a cell was first overwritten while packed.
  std::unique_ptr<Block> packed_before{};

  [[nodiscard]] std::span<const std::uint16_t> offsets() const {
    return {packed_offsets.data<std::uint16_t>(), packed_offsets.size() / sizeof(std::uint16_t)};
  }
};

/// Dense suits keys that start near 0 and leave few gaps. Sparse suits any.
enum class Layout : std::uint8_t { Dense, Sparse };

/// The sizes of the blocks that columns borrow.
BlockShapes block_shapes();

/// Owns a column's blocks, and finds them by number: in one array if dense, and through three
/// levels of nodes under a sorted root if sparse.
class BlockDirectory {
public:
  /// Consecutive entries, which are null where there is no block.
  struct Window {
    Block* const* blocks = nullptr;
    std::uint64_t first = 0;
    std::uint64_t size = 0;
  };

  /// Finds blocks, remembering the last window so that neighbours cost one array lookup.
  class Finder {
  public:
    explicit Finder(const BlockDirectory& directory)
        : directory_(directory), window_(directory.newest_) {}

    Block* operator()(std::uint64_t number) {
      if (number - window_.first >= window_.size) [[unlikely]] {
        window_ = directory_.window_at(number);
      }
      return window_.blocks[number - window_.first];
    }

  private:
    const BlockDirectory& directory_;
    Window window_;
  };

  /// `recyclers` must outlive it.
  BlockDirectory(Layout layout, Element element, const Recyclers& recyclers)
      : layout_(layout), element_(element), recyclers_(recyclers) {}
  BlockDirectory(const BlockDirectory&) = delete;
  BlockDirectory& operator=(const BlockDirectory&) = delete;
  ~BlockDirectory();

  [[nodiscard]] Layout layout() const { return layout_; }
  [[nodiscard]] Block* find(std::uint64_t number) const { return Finder(*this)(number); }
  /// Needs a number that has no block.
  Block& add(std::uint64_t number, Block block);
  void erase(std::uint64_t number);
  void for_each(const std::function<void(std::uint64_t, Block&)>& visit) const;

  struct Node;

private:
  [[nodiscard]] Window window_at(std::uint64_t number) const;
  Node* new_node(std::size_t level);
  void delete_node(Node* node, std::size_t level);
  void delete_tree(Node* node, std::size_t level);
  bool erase_below(Node& node, std::size_t level, std::uint64_t number);

  Layout layout_;
  Element element_;
  const Recyclers& recyclers_;
  /// The window of the last block added, where most reads and writes are. Empty if unknown.
  Window newest_;
  Array<Block*> dense_;
  std::map<std::uint64_t, Node*> roots_;
};

} // namespace tickgraph
