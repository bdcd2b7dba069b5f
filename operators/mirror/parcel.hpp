#pragma once

#include "storage/delta.hpp"
#include "storage/table_data.hpp"

namespace tickgraph {

/// A delta with the values that it takes to repeat it on a copy of the table.
struct Parcel {
  Delta delta;
  /// The added and the modified rows, and their values in that order.
  RowSet rows;
  Batch values;

  static Parcel of(const TableData& table, const Delta& delta);
  /// Consecutive parcels as one, for a copy that has `rows_before`. Blink rows all stay, under keys
  /// that count from 0.
  static Parcel merge(std::span<const Parcel> parcels, const RowSet& rows_before, Growth growth);
};

} // namespace tickgraph
