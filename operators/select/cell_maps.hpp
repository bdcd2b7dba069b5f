#pragma once

#include "recycler/flat_map.hpp"
#include "storage/array_column.hpp"

// Redirections from the keys of a table's rows to dense cells. Each is a column of cell numbers.

namespace tickgraph {

/// For a static table: a row's cell is its position.
class CellRanks final : public ColumnSource {
public:
  explicit CellRanks(RowSet rows);

  /// The cells of `keys`, if they are consecutive.
  [[nodiscard]] std::optional<Keys> range_of(Keys keys) const;
  [[nodiscard]] Chunk read(Keys keys, Version version) const override;
  [[nodiscard]] ColumnPtr freeze(Freezer& freezer) const override;

private:
  /// Of 64 consecutive keys: which are rows, and how many rows come before them.
  struct Word {
    std::uint64_t bits = 0;
    std::size_t before = 0;
  };

  [[nodiscard]] RowKey rank(RowKey key) const;

  RowSet rows_;
  /// From the first row to the last, which spares a search. Empty if they are too far apart.
  Array<Word> words_;
  std::uint64_t first_word_ = 0;
};

/// For a ticking table: a row keeps its cell through shifts, and a new row takes the lowest free
/// one.
class CellMap final : public ColumnSource {
public:
  CellMap() : ColumnSource(Type::Long) {}

  /// `rows` are the table's after `delta`. A cell that it frees may be taken at once, so the result
  /// says whether writing the added rows must save previous values.
  Cells follow(const Delta& delta, const RowSet& rows);
  /// Forgets the previous cells, and returns the blocks that this cycle left thin.
  std::vector<ThinBlock> end_cycle();

  [[nodiscard]] Chunk read(Keys keys, Version version) const override;
  /// Copies the map.
  [[nodiscard]] ColumnPtr freeze(Freezer& freezer) const override;

private:
  using Map = FlatMap<RowKey, RowKey>;

  /// Unmaps the keys, and returns their cells in the same order.
  Array<RowKey> take(const RowSet& keys);
  void give(const RowSet& keys, std::span<const RowKey> cells);

  Map current_;
  /// The cells that keys had before this cycle took them away.
  Map previous_;
  /// Together, all the cells from 0 up to some number.
  RowSet used_;
  RowSet free_;
  std::vector<std::uint64_t> suspect_blocks_;
};

} // namespace tickgraph
