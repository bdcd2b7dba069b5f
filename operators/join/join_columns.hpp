#pragma once

#include "storage/delta.hpp"
#include "storage/table_data.hpp"

#include <string>

namespace tickgraph {

/// The columns on which two tables match, pair by pair.
struct JoinKeys {
  /// Each of `on` is "Key" or "Left = Right". Throws for an unknown column or unequal types.
  JoinKeys(const Schema& left_schema, const Schema& right_schema, std::span<const std::string> on);

  std::vector<std::size_t> left;
  std::vector<std::size_t> right;
  /// The left columns, from which to make a `KeyTable`.
  std::vector<Field> fields;
};

/// The columns of a join's result: all of the left table's, and then some of the right's.
class JoinColumns {
public:
  /// Each of `joins` is "Column" or "New = Old"; none means all that are not named like a left key.
  /// Throws for an unknown column or a name that is taken.
  JoinColumns(TablePtr left, TablePtr right, const JoinKeys& keys,
              std::span<const std::string> joins);

  /// The left table with its rows and growth, and the added columns of the right rows whose keys
  /// are in `right_rows`, a column of longs that is null where there is no match.
  [[nodiscard]] TableData table(const ColumnPtr& right_rows) const;
  /// The same columns for a table with rows of its own, each of which shows one of `left_rows`.
  [[nodiscard]] TableData pairs(const ColumnPtr& left_rows, const ColumnPtr& right_rows) const;

  /// The right table's columns that are added, in order.
  [[nodiscard]] const std::vector<std::size_t>& added() const { return added_; }
  /// Adds to `modified` the result's columns that show any of `right_columns`.
  void mark_added(const ColumnSet& right_columns, ColumnSet& modified) const;
  void mark_all_added(ColumnSet& modified) const;

private:
  TablePtr left_;
  TablePtr right_;
  std::vector<Field> fields_;
  std::vector<std::size_t> added_;
};

} // namespace tickgraph
