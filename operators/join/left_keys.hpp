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

/// A column of longs whose row keys are no table's, such as one for each key id. Its owner ends its
/// cycles.
class Longs {
public:
  explicit Longs(const Environment& environment)
      : column_(std::make_shared<ArrayColumn>(Type::Long, Layout::Dense, environment.recyclers,
                                              environment.new_blocks)) {}

  [[nodiscard]] const std::shared_ptr<ArrayColumn>& column() const { return column_; }

  /// Gives it `size` cells, of which the new ones are null.
  void grow(std::size_t size);
  /// Notes a cell's value for `flush`. A negative one stands for null.
  void set(std::size_t cell, std::int64_t value) {
    cells_.push_back(static_cast<RowKey>(cell));
    values_.push_back(value);
  }
  void flush(const Step& step);

private:
  std::shared_ptr<ArrayColumn> column_;
  std::size_t size_ = 0;
  Array<RowKey> cells_;
  Array<std::int64_t> values_;
};

/// Makes null the cells of a chunk of longs that are negative.
void null_negatives(Chunk& longs);

} // namespace tickgraph
