#include "storage/redirected_column.hpp"

#include "base/bits.hpp"

namespace tickgraph {

Chunk read_rows(const ColumnSource& column, const Chunk& rows, Version version) {
  const auto cells = rows.cells<RowKey>();
  if (rows.validity() == nullptr) {
    return column.read(cells, version);
  }
  std::size_t first_valid = 0;
  while (first_valid < cells.size() && rows.is_null(first_valid)) {
    ++first_valid;
  }
  if (first_valid == cells.size()) {
    return Chunk::repeat(Value::null(column.type()), cells.size());
  }
  // Reading a neighbour's row again is cheaper than closing the gaps and opening them afterwards.
  Chunk filled(Type::Long, cells.size());
  const auto keys = filled.mutable_cells<RowKey>();
  const std::uint64_t* valid = rows.validity();
  RowKey key = cells[first_valid];
  for (std::size_t row = 0; row < cells.size(); ++row) {
    key = test_bit(valid, row) ? cells[row] : key;
    keys[row] = key;
  }
  Chunk values = column.read(filled.cells<RowKey>(), version);
  values.add_nulls_of(rows);
  return values;
}

} // namespace tickgraph
