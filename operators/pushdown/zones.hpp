#pragma once

#include "storage/lazy_column.hpp"
#include "storage/row_set.hpp"

namespace tickgraph {

/// Row keys over which a column is sorted, or is one row group of a file.
struct Zone {
  RowKey first;
  RowKey last;
  /// Null for a column that `sort` has sorted.
  const RegionSource* source = nullptr;
  RegionSource::Part part{};
  bool is_merged = false;

  [[nodiscard]] std::size_t count_in(const RowSet& rows) const {
    return rows.rank(last + 1) - rows.rank(first);
  }
};

/// Whether the column may ever have zones.
bool may_have_zones(const ColumnSource& column);

/// Those in which `rows` has keys, in order. They are valid during the cycle.
std::vector<Zone> zones_of(const ColumnSource& column, const RowSet& rows, bool through_merges);

} // namespace tickgraph
