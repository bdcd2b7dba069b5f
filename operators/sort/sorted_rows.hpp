#pragma once

#include "operators/sort/sorted_leaf.hpp"
#include "storage/delta.hpp"

namespace tickgraph {

/// The rows of a ticking sort, in order, under row keys with gaps between them.
///
/// An insert takes a free key, or pushes a few neighbours. A crowded leaf is spread over new ones,
/// whose labels come from the far larger gaps between leaves. A cycle is: locate, erase, `tidy`,
/// `insert`, `finish`.
class SortedRows {
public:
  struct Place {
    std::uint32_t leaf;
    std::uint32_t slot;
  };

  /// The rows whose keys are new in this cycle, by insertion or by shift, with their parent's keys.
  struct Changes {
    Shifts shifts;
    RowSet added;
    MovedRows moved;
    Array<RowKey> keys;
    Array<RowKey> parent_rows;
  };

  /// With `starts_small`, a few rows take a short leaf, at the price of more shifts.
  SortedRows(const SortKeys& order, bool starts_small)
      : order_(order), starts_small_(starts_small) {}

  /// Finds keys that it holds.
  [[nodiscard]] Array<Place> locate(const KeyWords& keys, Executor& executor) const;
  [[nodiscard]] RowKey key_at(Place place) const { return leaves_[place.leaf]->key_of(place.slot); }
  void set_parent_row(Place place, RowKey row) {
    leaves_[place.leaf]->entries.row(place.slot) = row;
  }

  /// Leaves the other places valid.
  void erase(Place place);
  /// Drops the leaves that erasing emptied, and joins those that it left nearly so.
  void tidy();
  /// `keys` are in order. At most once a cycle.
  void insert(const KeyWords& keys, Executor& executor);
  Changes finish();

  template <class Visit> void for_each_entry(Visit&& visit) const {
    for (const auto& leaf : leaves_) {
      for_each_set_bit(leaf->used.data(), block_rows,
                       [&](std::size_t slot) { visit(leaf->entries, slot); });
    }
  }

private:
  using LeafPtr = std::unique_ptr<SortedLeaf>;

  /// A touched leaf as it was, less the entries erased since.
  struct Before {
    std::uint64_t label;
    SortedLeaf::Bitmap used;
  };

  /// For each key, the slot after the last entry below it.
  [[nodiscard]] Array<Place> find_gaps(const KeyWords& keys, Executor& executor) const;
  void find_gaps(const KeyWords& keys, std::size_t first, std::span<Place> gaps) const;
  [[nodiscard]] std::uint32_t leaf_for(const KeyWords& keys, std::size_t index) const;

  SortedLeaf& touch(std::size_t index);
  void note_first_word(std::size_t index);
  void drop_leaf(std::size_t index);
  void respread(std::size_t index, std::size_t leaf_count, const KeyWords& keys, std::size_t first,
                std::span<const std::uint32_t> gaps);
  void prepend(const KeyWords& keys, std::size_t count);
  void append(const KeyWords& keys, std::size_t first);
  void add_leaves(std::size_t index, std::size_t count, std::size_t slots = block_rows);
  void label_leaves(std::size_t first, std::size_t end);

  const SortKeys& order_;
  bool starts_small_;
  std::vector<LeafPtr> leaves_;
  /// The first word of each leaf's first entry, which is all that most searches need of a leaf.
  Array<std::uint64_t> first_words_;

  Array<std::uint32_t> erased_in_;
  Array<Before> before_;
  std::vector<SortedLeaf*> touched_;
  std::vector<LeafPtr> dropped_;
};

} // namespace tickgraph
