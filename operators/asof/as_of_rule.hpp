#pragma once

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

} // namespace tickgraph
