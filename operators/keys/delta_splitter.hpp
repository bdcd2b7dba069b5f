#pragma once

#include "operators/keys/key_table.hpp"
#include "storage/delta.hpp"
#include "storage/table_data.hpp"

namespace tickgraph {

/// The part of a delta that concerns one key. Each list ascends. A row whose key changed is removed
/// from one group and added to another.
struct GroupDelta {
  KeyTable::Id group;
  /// By their old row keys.
  std::span<const RowKey> removed;
  /// The old and the new keys of the rows that shifted.
  std::span<const RowKey> moved_from;
  std::span<const RowKey> moved_to;
  std::span<const RowKey> added;
  std::span<const RowKey> modified;

  /// Takes the group's rows from before this to after it.
  void apply_to(RowSet& rows) const;
};

/// Splits a table's deltas by key, for operators that work group by group.
class DeltaSplitter {
public:
  /// The two sides of a join share `keys`, which must outlive it.
  DeltaSplitter(TablePtr table, std::vector<std::size_t> key_columns, KeyTable& keys);

  /// One entry for each group that `delta` touches, valid until the next call. New groups come in
  /// order of first appearance.
  std::span<const GroupDelta> split(const Delta& delta);
  /// The group of each of `rows`, in order.
  Array<KeyTable::Id> groups_of(const RowSet& rows, Version version);

private:
  /// The rows whose key `delta` changed.
  MovedRows regrouped(const Delta& delta);
  /// Each row's index in `deltas_`.
  Array<std::uint32_t> places_of(const RowSet& rows, Version version);
  void scatter(const RowSet& rows, std::span<const std::uint32_t> places,
               std::span<const RowKey> GroupDelta::* list);

  TablePtr table_;
  std::vector<std::size_t> key_columns_;
  KeyTable& keys_;

  Array<GroupDelta> deltas_;
  /// By id: the index in `deltas_` plus one, or 0.
  Array<std::uint32_t> place_by_id_;
  /// What the lists point into.
  std::vector<Buffer> lists_;
};

} // namespace tickgraph
