#pragma once

#include "storage/column_source.hpp"
#include "storage/row_set.hpp"

#include <memory>
#include <vector>

namespace tickgraph {

/// What a table promises about its deltas. Operators choose fast paths, and drop state, by it.
enum class Growth : std::uint8_t {
  Static,     ///< It never changes.
  AppendOnly, ///< Rows are only added, at the end.
  AddOnly,    ///< Rows are only added, anywhere.
  Blink,      ///< Each cycle removes all the rows of the one before, and modifies and shifts none.
  Any,
};

constexpr bool only_adds(Growth growth) { return growth <= Growth::AddOnly; }

/// A table's rows, which tables that keep their parent's rows share.
struct TrackedRows {
  RowSet current;
  /// Of a blink table, the rows that this cycle removed.
  RowSet blinked;
};

class IndexOffer;

/// A table as its readers see it. The owner changes the rows and cells, but never these fields.
struct TableData {
  Schema schema;
  std::vector<ColumnPtr> columns;
  std::shared_ptr<const TrackedRows> tracked;
  Growth growth = Growth::Static;
  /// The layout that suits a new column under this table's row keys.
  bool has_dense_keys = false;
  /// Set in the parents of a new operator, until its first load ends.
  std::weak_ptr<IndexOffer> indexes{};

  [[nodiscard]] const RowSet& rows() const { return tracked->current; }
  [[nodiscard]] bool is_ticking() const { return growth != Growth::Static; }
};

using TablePtr = std::shared_ptr<const TableData>;

/// A static table of `table`'s present rows. A small one is a copy, so that the writer need not
/// copy blocks for it; a large one pins the blocks. Either way row keys are kept.
TablePtr freeze(const TableData& table);

/// A static table with a row of `values` under each of the keys.
TablePtr table_of(const Schema& schema, const RowSet& rows, const Batch& values);

} // namespace tickgraph
