#pragma once

#include "base/bits.hpp"
#include "operators/keys/key_reader.hpp"
#include "storage/all_keys.hpp"
#include "storage/segments.hpp"

namespace tickgraph {

/// Which right row of its key a left row takes.
struct AsOfRule {
  /// The first with a later stamp, as in raj, in place of the last with an earlier one.
  bool looks_ahead;
  /// Whether an equal stamp will do.
  bool takes_equal;
};

/// The columns by which one table takes part in an as-of join.
struct AsOfSide {
  TablePtr table;
  /// Those that must match exactly, and then the stamp.
  std::vector<std::size_t> columns;
  KeyReader keys{*table, std::span(columns).first(columns.size() - 1)};

  [[nodiscard]] Chunk stamps(Keys rows, Version version = Version::Current) const {
    return table->columns[columns.back()]->read(rows, version);
  }
};

/// Makes null the cells of `right_rows` that hold `no_row`.
inline void mark_unmatched(Chunk& right_rows) {
  const auto rows = right_rows.cells<RowKey>();
  RowKey all = 0;
  for (const RowKey row : rows) {
    all |= row;
  }
  std::uint64_t* const valid = all == no_row ? right_rows.mutable_validity() : nullptr;
  for (std::size_t index = 0; valid != nullptr && index < rows.size(); ++index) {
    assign_bit(valid, index, rows[index] != no_row);
  }
}

} // namespace tickgraph
