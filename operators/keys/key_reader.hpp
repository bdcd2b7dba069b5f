#pragma once

#include "operators/index/index_offer.hpp"

#include <boost/container/small_vector.hpp>

namespace tickgraph {

/// Reads the key columns of a table's rows, and looks them up: in a first load through a data
/// index, if there is one.
class KeyReader {
public:
  KeyReader(const TableData& table, std::span<const std::size_t> key_columns)
      : indexed_(IndexOffer::keys_of(table, key_columns)) {
    columns_.reserve(key_columns.size());
    for (const std::size_t column : key_columns) {
      columns_.push_back(table.columns[column]);
    }
  }

  /// By their current values. Threads: as `KeyTable::find`.
  void find(const KeyTable& keys, Keys rows, KeyTable::Id* ids) const {
    if (const auto indexed = indexed_.lock(); indexed && indexed->find(keys, rows, ids)) {
      return;
    }
    const Chunks values = read(rows, Version::Current);
    keys.find({values.data(), values.size()}, rows.size(), ids);
  }

  void find_or_add(KeyTable& keys, Keys rows, Version version, KeyTable::Id* ids) const {
    if (const auto indexed = indexed_.lock()) {
      indexed->find_or_add(keys, rows, ids);
      return;
    }
    const Chunks values = read(rows, version);
    keys.find_or_add({values.data(), values.size()}, rows.size(), ids);
  }

private:
  using Chunks = boost::container::small_vector<Chunk, 2>;

  [[nodiscard]] Chunks read(Keys rows, Version version) const {
    Chunks values;
    for (const ColumnPtr& column : columns_) {
      values.push_back(column->read(rows, version));
    }
    return values;
  }

  std::weak_ptr<IndexedKeys> indexed_;
  std::vector<ColumnPtr> columns_;
};

} // namespace tickgraph
