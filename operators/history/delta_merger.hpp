#pragma once

#include "storage/delta.hpp"

namespace tickgraph {

/// The rows that `delta` removed or modified, by the keys that they had before it.
RowSet changed_rows(const Delta& delta);

/// Merges a table's consecutive deltas into one, for a receiver that saw none of them.
class DeltaMerger {
public:
  /// The receiver has `rows`.
  DeltaMerger(const RowSet& rows, std::size_t columns)
      : columns_(columns), kept_old_(rows), kept_(rows) {}

  /// `changed` is `changed_rows(delta)`.
  void add(const Delta& delta, const RowSet& changed);
  /// Returns the merged delta, which the receiver is then taken to have.
  Delta take();

  /// Those of the table's `rows` whose values are still the receiver's.
  [[nodiscard]] RowSet unchanged(const RowSet& rows) const {
    return rows.minus(merged_.added).minus(merged_.modified);
  }
  /// The receiver's keys for `rows`, which it has.
  [[nodiscard]] RowSet old_keys_of(const RowSet& rows) const;

private:
  std::size_t columns_;
  /// The receiver's rows that are left, by its keys and by today's. They pair up by rank.
  RowSet kept_old_;
  RowSet kept_;
  /// Those of `kept_` that a shift has touched.
  RowSet moved_;
  Delta merged_;
};

} // namespace tickgraph
