#pragma once

#include "operators/keys/rows_by_key.hpp"
#include "operators/operator.hpp"

namespace tickgraph {

/// The left side of a join, as a step inside it: stores a long for each left row, made from the id
/// of its key. Its parent is the left table.
class LeftKeys final : public Operator {
public:
  /// Gives the values of `rows` from their ids. It may run on several threads at once.
  using Translate = std::function<Chunk(Keys rows, std::span<const KeyTable::Id> ids)>;

  /// With `indexed` it adds the left keys to `keys` and keeps the rows of each, which a join needs
  /// if a right change can concern rows that it already has. Otherwise it only looks keys up.
  LeftKeys(const EnvironmentPtr& environment, const TablePtr& left,
           const std::vector<std::size_t>& key_columns, KeyTable& keys, bool indexed,
           Translate translate);

  /// The ids as longs, with null for `KeyTable::no_id`.
  static Chunk chunk_of(std::span<const KeyTable::Id> ids);

  [[nodiscard]] const ColumnPtr& values() const { return table()->columns[0]; }
  /// Empty unless indexed.
  [[nodiscard]] const RowsByKey& groups() const { return groups_; }
  /// The modified rows whose value the last step changed.
  [[nodiscard]] const RowSet& rekeyed() const { return rekeyed_; }

private:
  Delta step(const Step& step) override;
  void index(const Delta& delta, Cells cells);
  void look_up(const RowSet& rows, Cells cells);
  void look_up_again(const RowSet& rows);
  [[nodiscard]] Chunk values_of(Keys rows) const;

  std::vector<std::size_t> key_columns_;
  const KeyTable& keys_;
  KeyReader reader_;
  Translate translate_;
  std::optional<DeltaSplitter> splitter_;
  RowsByKey groups_;
  RowSet rekeyed_;
};

} // namespace tickgraph
