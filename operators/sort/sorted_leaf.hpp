#pragma once

#include "operators/keys/sort_keys.hpp"
#include "storage/block_directory.hpp"

namespace tickgraph {

/// One block of a sorted table's row keys: entries in order, with free slots between them.
/// The entry in `slot` is the row with key `label * block_rows + slot`.
struct SortedLeaf {
  using Bitmap = std::array<std::uint64_t, block_words>;

  SortedLeaf(std::size_t words, std::size_t slots) : entries(words, slots) {}

  /// `block_rows`, except in the only leaf of a small table.
  [[nodiscard]] std::size_t slots() const { return entries.size(); }

  [[nodiscard]] RowKey key_of(std::size_t slot) const {
    return static_cast<RowKey>(label * block_rows + slot);
  }

  /// The first used slot from `slot` on, or `block_rows`.
  [[nodiscard]] std::size_t next_used(std::size_t slot) const {
    for (std::uint64_t mask = all_bits << slot % 64; slot < block_rows;
         slot = slot / 64 * 64 + 64, mask = all_bits) {
      if (const std::uint64_t bits = used[slot / 64] & mask; bits != 0) [[likely]] {
        return slot / 64 * 64 + lowest_bit(bits);
      }
    }
    return block_rows;
  }
  [[nodiscard]] std::size_t last_used() const;

  void put(std::size_t slot, const KeyWords& from, std::size_t index, bool is_fresh);
  void erase(std::size_t slot) {
    clear_bit(used.data(), slot);
    --count;
  }

  /// Inserts keys `first`, `first + 1`, ..., each after the entry just before its slot in `gaps`,
  /// by pushing entries up into free slots. Declines if that would move many.
  bool insert_locally(const KeyWords& keys, std::size_t first, std::span<const std::uint32_t> gaps);

  KeyWords entries;
  std::uint64_t label = 0;
  std::size_t count = 0;
  /// Whether this cycle has changed it.
  bool touched = false;
  Bitmap used{};
  /// The entries inserted in this cycle.
  Bitmap fresh{};
};

} // namespace tickgraph
