#pragma once

#include "operators/keys/delta_splitter.hpp"
#include "recycler/flat_map.hpp"

#include <optional>
#include <shared_mutex>

namespace tickgraph {

/// The state of a data index: a row for each key of a source table, with the source's rows that
/// have it. Only `look_up`, `last_change_step` and the count of uses are for any thread.
class KeyIndex {
public:
  using Id = KeyTable::Id;
  using RowSets = FlatMap<RowKey, RowSet>;

  KeyIndex(const TablePtr& source, const std::vector<std::size_t>& key_columns);

  /// What one delta of the source did.
  struct Change {
    Regrouping source;
    /// To the index's rows.
    Delta delta;
    /// For each added row, one of the source's rows with its key.
    Array<RowKey> key_rows;
  };
  Change follow(const Delta& delta, std::int64_t step);
  void end_cycle();

  /// For each of `columns`, its place among the keys. Nothing unless `table` has the source's rows,
  /// and all of them are keys.
  [[nodiscard]] std::optional<std::vector<std::size_t>>
  places_of(const TableData& table, std::span<const std::size_t> columns) const;
  [[nodiscard]] const TableData& source() const { return *source_; }
  [[nodiscard]] std::size_t key_column_count() const { return key_columns_.size(); }
  /// By id: its row in the index, or `no_row`.
  [[nodiscard]] std::span<const RowKey> row_by_id() const { return row_by_id_; }
  /// By the index's row.
  [[nodiscard]] const RowSets& row_sets() const { return row_sets_; }
  [[nodiscard]] const RowSet& row_set(RowKey row, Version version) const;

  /// `keys` has a chunk of `count` rows, at most a block, for each key column.
  void look_up(std::span<const Chunk> keys, std::size_t count, RowKey* rows, Version version) const;
  [[nodiscard]] std::int64_t last_change_step() const { return last_change_step_; }

  /// The index's rows and key columns, and under the source's rows the id of each one's key.
  TableData keys_table;
  ColumnPtr ids;
  mutable std::atomic<std::int64_t> uses = 0;

private:
  void set_row(Id id, RowKey row);

  TablePtr source_;
  std::vector<std::size_t> key_columns_;
  RowSets row_sets_;
  RowSets previous_row_sets_;
  RowKey next_row_ = 0;
  std::atomic<std::int64_t> last_change_step_ = 0;

  /// Guards the rest, which is what lookups read.
  mutable std::shared_mutex mutex_;
  /// Set while the writer waits, so that a stream of readers cannot starve the graph.
  std::atomic<bool> is_wanted_ = false;
  KeyTable keys_;
  DeltaSplitter splitter_;
  Array<RowKey> row_by_id_;
  FlatMap<Id, RowKey> previous_rows_;

  std::unique_lock<std::shared_mutex> lock_to_write();
};

} // namespace tickgraph
