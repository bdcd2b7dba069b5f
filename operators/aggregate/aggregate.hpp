#pragma once

#include "operators/aggregate/aggregator.hpp"
#include "operators/keys/keyed_rows.hpp"
#include "operators/operator.hpp"

namespace tickgraph {

/// An aggregator and the columns that it gives.
struct AggregateOutput {
  AggregatorPtr aggregator;
  std::vector<std::string> names;
  /// For an aggregator that picks rows, the parent's column that each name shows from them.
  std::vector<std::size_t> picked_columns{};
};

struct Grouping {
  std::vector<std::size_t> key_columns;
  /// Whether a group without rows is shown.
  bool preserves_empty = false;
  /// If set, its keys have the first places for good. It is the second parent.
  TablePtr initial_groups{};
};

/// One row for each distinct key, with the results of its aggregators.
class Aggregate final : public Operator {
public:
  Aggregate(const EnvironmentPtr& environment, TablePtr parent, Grouping grouping,
            std::vector<AggregateOutput> outputs);

  [[nodiscard]] bool needs_end_cycle() const override;
  void end_cycle() override;

private:
  struct Output : AggregateOutput {
    /// Whether it stores the columns of the rows that it picks, since a blink parent will not.
    bool copies = false;
    /// Its results, or those copies.
    std::vector<std::shared_ptr<ArrayColumn>> stored{};
    std::size_t first_column = 0;

    [[nodiscard]] bool picks_rows() const { return !picked_columns.empty(); }
  };

  /// Some rows of the parent and their groups.
  struct Wave {
    RowSet rows;
    Array<GroupId> groups;
    std::size_t id_bound = 0;
  };

  /// Groups and their rows in the result, in row order.
  struct Groups {
    Array<GroupId> ids;
    Array<RowKey> rows;
  };

  Delta step(const Step& step) override;
  void add_initial_groups();
  RowSet follow_changes(const Delta& in);
  void regroup(const RowSet& rows, int sign, std::span<Aggregator* const> aggregators, Cause cause);
  void find_groups(Wave& wave, int sign, bool counts);
  void touch(GroupId id, RowKey parent_row);
  Groups settle_groups(RowSet& removed);
  void copy_keys(const TableData& source, std::span<const std::size_t> columns, Keys from, Keys to);
  std::vector<Array<RowKey>> write_all(const Delta& in, const Groups& old_groups,
                                       const RowSet& replaced_rows);
  [[nodiscard]] std::string key_of(GroupId id) const;
  Array<RowKey> write_results(Output& output, const Groups& old_groups,
                              const RowSet& replaced_rows);
  void store(Output& output, Keys rows, const Chunk& results, Cells cells);

  TablePtr parent_;
  bool rows_leave_;
  std::vector<std::size_t> key_columns_;
  bool preserves_empty_;
  TablePtr initial_groups_;
  /// The rows below this keep their place while they are empty and hidden.
  RowKey reserved_rows_ = 0;
  std::vector<Output> outputs_;
  std::vector<Aggregator*> all_aggregators_;
  KeyedRows groups_;
  KeyReader key_reader_{*parent_, key_columns_};
  /// The rows in each group, if rows can leave.
  Array<std::int64_t> sizes_;

  // For the cycle in progress.
  Array<std::uint8_t> is_touched_;
  Array<GroupId> touched_;
  Array<GroupId> created_;
  /// For each created group, the parent's row that first had its key.
  Array<RowKey> key_rows_;
  /// Hidden groups that got a row, in any order, and that row of the parent.
  Groups revealed_;
  Array<RowKey> revealing_rows_;
  RowKey first_created_row_ = 0;
};

} // namespace tickgraph
