#pragma once

#include "operators/keys/key_table.hpp"
#include "operators/operator.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>

namespace tickgraph {

/// The keys of a `partition_by`, which all its transforms share. An id is reused after its key has
/// left, but never within a cycle.
struct PartitionKeys {
  using Id = KeyTable::Id;

  struct Key {
    /// In the table of keys.
    RowKey row = no_row;
    /// See `key_name`.
    std::string name{};
  };

  bool can_leave = false;
  std::vector<Key> by_id;
  // These two have only the present keys.
  std::map<RowKey, Id> by_row;
  std::unordered_map<std::string, Id> by_name;

  // For the cycle in progress, each in row order.
  std::vector<Id> left;
  std::vector<Id> arrived;

  [[nodiscard]] std::vector<Id> in_order() const;
  void sort_by_row(std::vector<Id>& ids) const;
  /// `ids` are in row order.
  [[nodiscard]] RowSet rows_of(std::span<const Id> ids) const;
};

/// What a partitioned table has besides its rows, which are its keys. Constituents are plain tables
/// inside its one node. Its delta reports the keys whose constituent changed as modified.
struct Partitions : TrackedRows {
  using Id = KeyTable::Id;

  struct Constituent {
    TablePtr table;
    /// Set only in a cycle that changes it, other than by its key's coming or going. The
    /// constituent of a key that left can still be read for its previous values.
    DeltaPtr delta;
  };

  static const Partitions& of(const TableData& table) {
    return static_cast<const Partitions&>(*table.tracked);
  }

  std::shared_ptr<const PartitionKeys> keys;
  /// A constituent for no key, which gives the schema and the growth.
  TablePtr model;
  /// For each column, whether all constituents have the model's very source.
  std::vector<bool> is_shared;
  /// If set, each constituent is some rows of this table, under their keys there.
  TablePtr whole;
  std::vector<Constituent> by_id;

  // For the cycle in progress.
  DeltaPtr whole_delta;
  /// Those with a delta, in row order.
  std::vector<Id> changed;

  /// A null pointer if the key is absent.
  [[nodiscard]] const Constituent* find(const std::string& key_name) const;
  /// What a table can promise that shows constituents, which may also come and go.
  [[nodiscard]] Growth growth_with_keys() const;

  /// Follows the keys that came and went, and returns the table's delta.
  Delta publish(std::span<const Id> left, std::span<const Id> arrived);
  void end_cycle(std::span<const Id> left);
};

/// A key as it would be written. Keys of the same types have the same name only if they are equal.
std::string key_name(std::span<const Value> key);

/// Whether work on so many keys and rows is worth other threads.
constexpr bool is_large(std::size_t keys, std::size_t rows) {
  return keys >= 64 || rows >= parallel_rows;
}

/// Calls `visit` with 0 to `count - 1`: in order, unless it may run them `side_by_side`.
template <class Visit>
void for_each_key(Executor& executor, std::size_t count, bool side_by_side, Visit visit) {
  const std::size_t part_size = std::clamp<std::size_t>(count / 16, 1, 256);
  executor.run_if(side_by_side, divide_up(count, part_size), [&](std::size_t part) {
    const std::size_t end = std::min(count, (part + 1) * part_size);
    for (std::size_t index = part * part_size; index < end; ++index) {
      visit(index);
    }
  });
}

/// The indexes of the key columns `by`, each named once.
std::vector<std::size_t> distinct_columns(const Schema& schema, const std::vector<std::string>& by);

OperatorPtr make_partition_by(const EnvironmentPtr& environment, const TablePtr& source,
                              const std::vector<std::string>& by, bool drop_keys);

// These take a partitioned table.

/// Its keys, and then a number for each one's constituent.
OperatorPtr make_key_table(const EnvironmentPtr& environment, const TableData& partitioned);
/// The constituent of one key, which is empty while the key is absent.
OperatorPtr make_constituent(const EnvironmentPtr& environment, const TablePtr& partitioned,
                             std::string key_name);
/// All constituents, stacked in the order of their keys.
OperatorPtr make_merged_constituents(const EnvironmentPtr& environment,
                                     const TablePtr& partitioned);

} // namespace tickgraph
