#pragma once

#include "storage/block_directory.hpp"
#include "storage/column_dictionary.hpp"
#include "storage/column_source.hpp"
#include "storage/delta.hpp"
#include "storage/thin_blocks.hpp"

#include <vector>

namespace tickgraph {

/// Whether a write may land on cells that rows had when the cycle began. Only then must it save
/// them.
enum class Cells : std::uint8_t { Unused, MaybeUsed };

/// Whether a column's blocks start whole, which is quicker, or packed, which suits a column that is
/// one of thousands and may never have more than a few rows.
enum class NewBlocks : std::uint8_t { Whole, Packed };

/// A column that stores its values, in shared blocks that it copies before it writes to them.
class ArrayColumn final : public ColumnSource {
public:
  ArrayColumn(Type type, Layout layout, std::shared_ptr<const Recyclers> recyclers,
              NewBlocks new_blocks = NewBlocks::Whole);
  ~ArrayColumn() override;

  [[nodiscard]] Chunk read(Keys keys, Version version) const override;
  [[nodiscard]] ColumnPtr freeze(Freezer& freezer) const override;

  /// Stores a value for each key; of repeated keys the last wins. A chunk that is a whole block is
  /// shared and not copied.
  void write(Keys keys, const Chunk& values, Cells cells);
  /// Carries the values that rows had when the cycle began to their new keys.
  void move(const MovedRows& moved);

  /// Whether `end_cycle` has work to do even if no row left.
  [[nodiscard]] bool needs_end_cycle() const;
  /// Forgets previous values, and packs or frees the thin blocks.
  void end_cycle(std::span<const ThinBlock> thin_blocks);
  /// Adds to `numbers` the blocks that it has made or unpacked since the last call.
  void take_new_blocks(std::vector<std::uint64_t>& numbers);

private:
  template <class T> void gather(Keys keys, Chunk& out) const;
  template <class T> void restore_previous(Keys keys, Chunk& out) const;
  void gather_validity(Keys keys, Chunk& out) const;
  void unify_dictionaries(Keys keys, Chunk& out) const;

  bool adopt_block(Keys keys, const Chunk& values);
  template <class T> void write_range(RowKey first, const Chunk& values, Cells cells);
  template <class T> void scatter(Keys keys, const Chunk& values, Cells cells);
  template <class T> bool write_packed(Keys keys, const Chunk& values, Cells cells);
  Block& writable_block(std::uint64_t number, Cells cells);
  std::uint64_t* writable_validity(Block& block, bool needed);
  void pack(Block& block, const Buffer& offsets);
  void unpack(Block& block, std::uint64_t number);
  void start_saving(Block& block);
  void return_saved();

  Chunk encode(const Chunk& values);
  void note_stale_blocks();
  void recode(Block& block);
  void free_dead_strings();

  std::shared_ptr<const Recyclers> recyclers_;
  const PoolFamily& pools_;
  BlockDirectory blocks_;
  std::vector<Block*> saving_;
  std::vector<std::uint64_t> new_blocks_;
  std::size_t packed_blocks_ = 0;
  bool writes_packed_;
  bool has_nulls_ = false;

  ColumnDictionary dictionary_;
  /// Whether blocks may name different dictionaries.
  bool mixed_dictionaries_ = false;
  /// Blocks that may still name a dictionary that this column has left.
  std::vector<std::uint64_t> stale_blocks_;
  bool lost_values_ = false;
  std::size_t rows_written_ = 0;
};

} // namespace tickgraph
