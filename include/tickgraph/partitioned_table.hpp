#pragma once

#include <tickgraph/table.hpp>

namespace tickgraph {

/// A table for each key, its constituent, as `Table::partition_by` gives them. Constituents come
/// and go with their keys, and a cycle costs by the keys that it changes.
///
/// Copies are cheap. Scopes and handles hold it as they do a table. Threads: as for `Table`.
class PartitionedTable {
public:
  explicit PartitionedTable(std::shared_ptr<Handle> handle) : handle_(std::move(handle)) {}
  operator Referent() const;

  [[nodiscard]] std::vector<std::string> key_columns() const;
  [[nodiscard]] Schema constituent_schema() const;
  [[nodiscard]] bool is_ticking() const;

  /// Labels it in errors, statistics and traces, and returns it.
  PartitionedTable named(const std::string& name) const; // NOLINT(modernize-use-nodiscard)
  [[nodiscard]] std::string name() const;

  /// A row for each present key, in order of first appearance. A key that returns goes last.
  [[nodiscard]] Table keys() const;
  /// As `keys`, with a last column `__CONSTITUENT__` that numbers the constituents as they came.
  [[nodiscard]] Table table() const;

  /// The table of one key, given by a value for each key column, or nothing if the key is absent.
  /// If the key leaves, the table is empty until it returns.
  [[nodiscard]] std::optional<Table> get_constituent(const Row& key) const;
  /// Those of all present keys, in order.
  [[nodiscard]] std::vector<Table> constituent_tables() const;
  /// The number of rows in each of them.
  [[nodiscard]] std::vector<std::size_t> constituent_sizes() const;

  /// The same keys, each with `function` of its constituent.
  ///
  /// `function` is called once, on a stand-in that has columns but cannot be read. The operations
  /// that lead to its result are replayed for each key, also for those that arrive later, which are
  /// complete in that same cycle. They may take other tables, as a join does. If they fail for one
  /// key, the result fails, and names the key.
  [[nodiscard]] PartitionedTable
  transform(const std::function<Table(const Table&)>& function) const;

  /// The rows of all constituents, stacked in the order of their keys.
  [[nodiscard]] Table merge() const;

  [[nodiscard]] const std::shared_ptr<Handle>& handle() const { return handle_; }

private:
  std::shared_ptr<Handle> handle_;
};

} // namespace tickgraph
