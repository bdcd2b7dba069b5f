#pragma once

#include "operators/bound_formula.hpp"
#include "operators/keys/key_table.hpp"
#include "storage/redirected_column.hpp"

#include <optional>

namespace tickgraph {

using GroupId = KeyTable::Id;

/// Why rows leave their groups and join them. All but `Membership` bring the same rows back.
enum class Cause : std::uint8_t { Membership, Move, Revalue, MoveAndRevalue };

/// Rows of the parent that join their groups, or leave them.
struct GroupedRows {
  Keys keys;
  std::span<const GroupId> groups;
  /// +1 for rows that join, by their current keys and values; -1 for rows that leave, by their old.
  int sign;
  Cause cause;

  [[nodiscard]] Version version() const { return sign > 0 ? Version::Current : Version::Previous; }
};

/// One result for each group, kept up to date as rows come and go.
class Aggregator {
public:
  /// `inputs` are the parent's columns that it reads.
  Aggregator(Type type, std::vector<std::size_t> inputs)
      : type_(type), inputs_(std::move(inputs)) {}
  Aggregator(const Aggregator&) = delete;
  Aggregator& operator=(const Aggregator&) = delete;
  virtual ~Aggregator() = default;

  [[nodiscard]] Type type() const { return type_; }
  [[nodiscard]] const std::vector<std::size_t>& inputs() const { return inputs_; }

  /// Makes room for ids below `bound`.
  virtual void reserve(std::size_t bound) = 0;
  /// Rows leave only if the parent's growth is `Any`, and in a cycle all do so before any joins.
  /// A group that all have left is as new.
  virtual void apply(const GroupedRows& rows) = 0;
  /// Called after a cycle's last `apply`.
  virtual void settle() {}
  /// The indexes of those of `groups` whose result changed, if it knows without the results.
  [[nodiscard]] virtual std::optional<std::vector<std::uint32_t>>
  changed(std::span<const GroupId> /*groups*/) const {
    return std::nullopt;
  }
  /// Called once a cycle for each group that is shown and that may have changed.
  [[nodiscard]] virtual Chunk results(std::span<const GroupId> groups) = 0;
  /// Of one that picks rows: what `source` shows from them, given the column of its results.
  [[nodiscard]] virtual ColumnPtr picked_from(const ColumnPtr& source,
                                              const ColumnPtr& results) const {
    return std::make_shared<RedirectedColumn>(source, results);
  }

  [[nodiscard]] virtual bool needs_end_cycle() const { return false; }
  virtual void end_cycle() {}

private:
  Type type_;
  std::vector<std::size_t> inputs_;
};

using AggregatorPtr = std::unique_ptr<Aggregator>;

/// For `Aggregator::changed`.
template <class Test>
std::vector<std::uint32_t> indexes_where(std::span<const GroupId> groups, Test test) {
  std::vector<std::uint32_t> indexes;
  indexes.reserve(groups.size());
  for (std::uint32_t index = 0; index < groups.size(); ++index) {
    if (test(groups[index])) {
      indexes.push_back(index);
    }
  }
  return indexes;
}

enum class Statistic : std::uint8_t { Sum, AbsoluteSum, Average, Variance, Deviation };

// These throw for a column of a type that they cannot take.

/// Of the rows that pass all `filters`, which are pure.
AggregatorPtr make_count(std::vector<BoundFormula> filters);
AggregatorPtr make_statistic(Statistic statistic, const TableData& parent, std::size_t column);
/// A sum or an average.
AggregatorPtr make_weighted(Statistic statistic, const TableData& parent, std::size_t column,
                            std::size_t weights);

enum class Extreme : std::uint8_t { Least, Greatest };

AggregatorPtr make_extreme(Extreme extreme, const TableData& parent, std::size_t column);
/// Gives the key of each group's first or last row. For a blink table it is null unless the row
/// came in this cycle.
AggregatorPtr make_row_picker(Extreme extreme, const TableData& parent);
/// The same, after a stable sort by these columns.
AggregatorPtr make_sorted_picker(Extreme extreme, const TableData& parent,
                                 std::vector<std::size_t> order_by);

/// With `averages`, a percentile that parts the numbers in equal halves is the mean of two.
AggregatorPtr make_percentile(const TableData& parent, std::size_t column, double percentile,
                              bool averages);

// For these, `with_nulls` makes values of null and of NaN.
AggregatorPtr make_distinct_count(const TableData& parent, std::size_t column, bool with_nulls);
AggregatorPtr make_distinct(const TableData& parent, std::size_t column, bool with_nulls);
AggregatorPtr make_unique_value(const TableData& parent, std::size_t column, bool with_nulls,
                                const Value& sentinel);

/// The rows that a group shows.
struct Trim {
  enum class Side : std::uint8_t { All, Head, Tail };

  Side side = Side::All;
  std::size_t rows = all_bits;
};

/// Picks all the rows of each group, so that `columns` become vectors.
AggregatorPtr make_members(const TableData& parent, std::vector<std::size_t> columns,
                           Trim trim = {});

} // namespace tickgraph
