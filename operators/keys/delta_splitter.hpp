#pragma once

#include "operators/keys/key_reader.hpp"
#include "storage/delta.hpp"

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

/// The rows that a delta took from groups and gave to them, in row order.
struct Regrouping {
  /// The modified rows whose key changed. They are among the removed and the added rows too.
  MovedRows rekeyed;
  RowSet removed;
  Array<KeyTable::Id> removed_groups;
  RowSet added;
  Array<KeyTable::Id> added_groups;
};

/// Splits a table's deltas by key, for operators that work group by group.
class DeltaSplitter {
public:
  /// The two sides of a join share `keys`, which must outlive it.
  DeltaSplitter(TablePtr table, std::vector<std::size_t> key_columns, KeyTable& keys);

  /// One entry for each group that `delta` touches, valid until the next call. New groups come in
  /// order of first appearance.
  std::span<const GroupDelta> split(const Delta& delta);
  /// The same without modified rows that kept their key, for those who only track membership.
  std::span<const GroupDelta> split_membership(const Delta& delta) {
    return split_membership(delta, regroup(delta));
  }
  /// `change` is what `regroup` gave for `delta`.
  std::span<const GroupDelta> split_membership(const Delta& delta, const Regrouping& change);
  Regrouping regroup(const Delta& delta);
  /// The group of each of `rows`, in order.
  Array<KeyTable::Id> groups_of(const RowSet& rows, Version version);

private:
  /// The index in `deltas_` for each of `groups`.
  Array<std::uint32_t> places_of(Array<KeyTable::Id> groups);
  void scatter(const RowSet& rows, std::span<const std::uint32_t> places,
               std::span<const RowKey> GroupDelta::* list);

  TablePtr table_;
  std::vector<std::size_t> key_columns_;
  KeyReader reader_;
  KeyTable& keys_;

  Array<GroupDelta> deltas_;
  /// By id: the index in `deltas_` plus one, or 0.
  Array<std::uint32_t> place_by_id_;
  /// What the lists point into.
  std::vector<Buffer> lists_;
};

} // namespace tickgraph
