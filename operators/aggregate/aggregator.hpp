#pragma once

#include "operators/keys/key_table.hpp"
#include "storage/table_data.hpp"

#include <memory>

namespace tickgraph {

using GroupId = KeyTable::Id;

/// Rows of the parent that join their groups, or leave them.
struct GroupedRows {
  Keys keys;
  std::span<const GroupId> groups;
  /// +1 for rows that join, by their current keys and values; -1 for rows that leave, by their old.
  int sign;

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
  /// Rows leave only if the parent's growth is `Any`. A group that all have left is as new.
  virtual void apply(const GroupedRows& rows) = 0;
  /// Called once a cycle for each group that rows joined or left, after they all have.
  [[nodiscard]] virtual Chunk results(std::span<const GroupId> groups) = 0;

private:
  Type type_;
  std::vector<std::size_t> inputs_;
};

using AggregatorPtr = std::unique_ptr<Aggregator>;

enum class Statistic : std::uint8_t { Sum, Average, Variance, Deviation };

// These throw for a column of a type that they cannot take.

AggregatorPtr make_count();
AggregatorPtr make_statistic(Statistic statistic, const TableData& parent, std::size_t column);
/// A sum or an average.
AggregatorPtr make_weighted(Statistic statistic, const TableData& parent, std::size_t column,
                            std::size_t weights);

enum class Extreme : std::uint8_t { Least, Greatest };

AggregatorPtr make_extreme(Extreme extreme, const TableData& parent, std::size_t column);
/// Gives the key of each group's first or last row. For a blink table it is null unless the row
/// came in this cycle.
AggregatorPtr make_row_picker(Extreme extreme, const TableData& parent);

} // namespace tickgraph
