#pragma once

#include "operators/keys/key_reader.hpp"

namespace tickgraph {

/// The rows of a table that has one for each key. A new key, or one that returns, goes last.
class KeyedRows {
public:
  using Id = KeyTable::Id;

  explicit KeyedRows(std::span<const Field> fields) : keys_(fields) {}

  void find_or_add(std::span<const Chunk> keys, std::size_t count, Id* ids) {
    keys_.find_or_add(keys, count, ids);
    rows_.resize(keys_.id_bound(), no_row);
  }

  void find_or_add(const KeyReader& reader, Keys rows, Version version, Id* ids) {
    reader.find_or_add(keys_, rows, version, ids);
    rows_.resize(keys_.id_bound(), no_row);
  }

  [[nodiscard]] std::size_t id_bound() const { return rows_.size(); }
  /// `no_row` for a key that has none now.
  [[nodiscard]] RowKey row_of(Id id) const { return rows_[id]; }
  [[nodiscard]] RowKey next_row() const { return next_row_; }

  RowKey add_row(Id id) {
    ++live_;
    return rows_[id] = next_row_++;
  }

  RowKey remove_row(Id id) {
    --live_;
    return std::exchange(rows_[id], no_row);
  }

  /// Frees the keys that have no row, in time.
  void forget_dead_keys() {
    keys_.sweep(live_, [this](Id id) { return rows_[id] != no_row; });
  }

private:
  KeyTable keys_;
  Array<RowKey> rows_;
  RowKey next_row_ = 0;
  std::size_t live_ = 0;
};

} // namespace tickgraph
