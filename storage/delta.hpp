#pragma once

#include "storage/row_set.hpp"

#include <memory>
#include <vector>

namespace tickgraph {

/// Rows that a shift moved. Shifts keep order, so the two sets pair up by rank.
struct MovedRows {
  RowSet from;
  RowSet to;

  void apply_to(RowSet& rows) const {
    rows.remove(from);
    rows.insert(to);
  }
};

/// Key ranges that move, ascending and disjoint both before and after. They may cover absent keys.
class Shifts {
public:
  /// Adds a range above all the others. One that does not move is left out.
  void add(Shift shift);

  [[nodiscard]] bool empty() const { return ranges_.empty(); }
  [[nodiscard]] std::span<const Shift> ranges() const { return ranges_; }

  /// Those of `rows`, by their old keys, that move.
  [[nodiscard]] MovedRows moved(const RowSet& rows) const;
  /// Those of `rows`, by their new keys, that moved. `rows` must not hold rows added since.
  [[nodiscard]] MovedRows moved_to(const RowSet& rows) const;
  /// The old keys of `rows`, which were there before the shifts.
  [[nodiscard]] RowSet undo(const RowSet& rows) const;

private:
  std::vector<Shift> ranges_;
};

/// Columns of one table, by index.
class ColumnSet {
public:
  static ColumnSet all(std::size_t count);

  void add(std::size_t column);
  [[nodiscard]] bool has(std::size_t column) const;
  [[nodiscard]] bool has_any(std::span<const std::size_t> columns) const;
  [[nodiscard]] bool empty() const { return first_ == 0 && others_.empty(); }

private:
  /// Most tables fit the first word, and then need no allocation.
  std::uint64_t first_ = 0;
  std::vector<std::uint64_t> others_;
};

/// What one cycle did to a table, to be applied in the order of the fields.
struct Delta {
  /// By their old keys. A key that is also added stands for two different rows.
  RowSet removed{};
  Shifts shifts{};
  RowSet added{};
  /// Surviving rows that may have changed, by their new keys.
  RowSet modified{};
  ColumnSet modified_columns{};

  [[nodiscard]] bool empty() const {
    return removed.empty() && shifts.empty() && added.empty() && modified.empty();
  }

  /// Shifts do not count.
  [[nodiscard]] std::size_t row_count() const {
    return removed.size() + added.size() + modified.size();
  }

  /// The rows that this moved, given the table's rows after it.
  [[nodiscard]] MovedRows moved(const RowSet& rows_after) const;
  /// Takes a table's rows from before this to after it.
  void apply_to(RowSet& rows) const;
};

using DeltaPtr = std::shared_ptr<const Delta>;

} // namespace tickgraph
