#pragma once

#include <tickgraph/agg.hpp>
#include <tickgraph/expression.hpp>
#include <tickgraph/listener.hpp>
#include <tickgraph/rows.hpp>
#include <tickgraph/updateby.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

namespace tickgraph {

enum class SortDirection : std::uint8_t { Ascending, Descending };

/// What `natural_join` does where several right rows have a left row's key.
enum class NaturalJoinType : std::uint8_t {
  ErrorOnDuplicate,
  FirstMatch,
  LastMatch,
  ExactlyOneMatch, ///< A left row with no match is an error too.
};

struct SnapshotWhenOptions {
  /// The trigger's columns that the result shows (none: all).
  Strings stamp_cols{};
  /// Takes the first snapshot at once.
  bool initial = false;
  /// Applies only what changed since the last one, so other rows keep their stamp.
  bool incremental = false;
  /// Appends a whole snapshot for each new row of the trigger.
  bool history = false;
};

struct AggByOptions;
class HierarchicalTable;
class PartitionedTable;

/// A handle to a static or ticking table. Copies are cheap and refer to the same table.
///
/// An operation returns a new table that stays up to date with this one. It checks its arguments
/// and computes the first rows before it returns, and throws `Error` if either fails.
/// Threads: any. On a ticking table, calls wait for the cycle in progress, so inside a listener
/// they throw `ErrorKind::WouldDeadlock`.
class Table {
public:
  explicit Table(std::shared_ptr<Handle> handle) : handle_(std::move(handle)) {}

  [[nodiscard]] const Schema& schema() const;
  [[nodiscard]] bool is_ticking() const;
  /// Whether each cycle drops all the rows of the one before.
  [[nodiscard]] bool is_blink() const;
  /// Whether rows are only ever added, and at the end.
  [[nodiscard]] bool is_append_only() const;

  /// Labels the table in errors, statistics and traces, and returns it.
  Table named(const std::string& name) const; // NOLINT(modernize-use-nodiscard)
  /// The label, or else the operation and a number.
  [[nodiscard]] std::string name() const;

  /// The rows as of the last finished cycle. If the table has failed, throws the cause.
  /// Cost: by the blocks of a large table, not its rows; a later write copies the block it touches.
  [[nodiscard]] Snapshot snapshot() const;
  [[nodiscard]] std::size_t size() const;

  /// Calls `on_update` with the present rows, if any, and then in every cycle that changes the
  /// table, with no gap. Unless it is queued, it runs on any thread, inside the cycle, which
  /// waits for it.
  [[nodiscard]] Listener listen(UpdateCallback on_update, ListenOptions options = {}) const;

  /// Runs any operation by its name. The methods below are short for this.
  [[nodiscard]] Table apply(const Operation& operation) const;

  /// The rows that pass all `filters`. Null is the lowest value, so "X < 5" keeps null rows.
  [[nodiscard]] Table where(const Expressions& filters, const Params& params = {}) const;
  /// The rows that pass any of the `filters`.
  [[nodiscard]] Table where_one_of(const Strings& filters, const Params& params = {}) const;
  /// The rows whose values in `cols` are a row of `filter_table`. "A = B" pairs our A with its B.
  [[nodiscard]] Table where_in(const Table& filter_table, const Strings& cols) const;
  [[nodiscard]] Table where_not_in(const Table& filter_table, const Strings& cols) const;

  /// Only the listed columns and formulas (none: all columns), computed once and stored.
  [[nodiscard]] Table select(const Expressions& formulas = {}, const Params& params = {}) const;
  /// All columns and then the formulas, computed once and stored.
  [[nodiscard]] Table update(const Expressions& formulas, const Params& params = {}) const;
  /// As `select`, but computed on every read.
  [[nodiscard]] Table view(const Expressions& formulas, const Params& params = {}) const;
  /// As `update`, but computed on every read.
  [[nodiscard]] Table update_view(const Expressions& formulas, const Params& params = {}) const;
  /// As `update_view`, but computed only once for each distinct tuple of inputs.
  [[nodiscard]] Table lazy_update(const Strings& formulas, const Params& params = {}) const;

  [[nodiscard]] Table drop_columns(const Strings& cols) const;
  /// Each is "New = Old". All happen at once, so names can be swapped.
  [[nodiscard]] Table rename_columns(const Strings& cols) const;
  /// Puts `cols`, which may rename as "New = Old", at position `idx` of the result.
  [[nodiscard]] Table move_columns(std::int64_t idx, const Strings& cols) const;
  [[nodiscard]] Table move_columns_up(const Strings& cols) const;
  [[nodiscard]] Table move_columns_down(const Strings& cols) const;

  /// Stable in both directions. Null is lowest and NaN highest. `order` is empty or one per column.
  [[nodiscard]] Table sort(const Strings& order_by,
                           const std::vector<SortDirection>& order = {}) const;
  [[nodiscard]] Table sort_descending(const Strings& order_by) const;
  /// The first rows; of a blink table, the first that it ever had.
  [[nodiscard]] Table head(std::int64_t num_rows) const;
  /// The last rows; of a blink table, the latest that it has had.
  [[nodiscard]] Table tail(std::int64_t num_rows) const;
  /// The rows from position `start` to before `stop`. Negative ones count from the end, and so does
  /// a `stop` of 0 after a negative `start`.
  [[nodiscard]] Table slice(std::int64_t start, std::int64_t stop) const;
  // These take fractions of the size, from 0 to 1.
  [[nodiscard]] Table head_pct(double pct) const;
  [[nodiscard]] Table tail_pct(double pct) const;
  [[nodiscard]] Table slice_pct(double start_pct, double end_pct) const;
  [[nodiscard]] Table reverse() const;
  /// The same rows under the keys 0, 1, 2...
  [[nodiscard]] Table flatten() const;

  /// One row for each distinct key, in order of first appearance. Of a blink table, it covers every
  /// row since this call.
  [[nodiscard]] Table agg_by(const std::vector<Aggregation>& aggs, const Strings& by = {}) const;
  [[nodiscard]] Table agg_by(const std::vector<Aggregation>& aggs, const Strings& by,
                             const AggByOptions& options) const;
  [[nodiscard]] Table count_by(const std::string& col, const Strings& by = {}) const;
  // These aggregate every column that is not a key, under its own name.
  [[nodiscard]] Table agg_all_by(const Aggregation& agg, const Strings& by = {},
                                 const Params& params = {}) const;
  [[nodiscard]] Table sum_by(const Strings& by = {}) const;
  [[nodiscard]] Table abs_sum_by(const Strings& by = {}) const;
  [[nodiscard]] Table avg_by(const Strings& by = {}) const;
  [[nodiscard]] Table var_by(const Strings& by = {}) const;
  [[nodiscard]] Table std_by(const Strings& by = {}) const;
  [[nodiscard]] Table median_by(const Strings& by = {}) const;
  [[nodiscard]] Table min_by(const Strings& by = {}) const;
  [[nodiscard]] Table max_by(const Strings& by = {}) const;
  [[nodiscard]] Table first_by(const Strings& by = {}) const;
  [[nodiscard]] Table last_by(const Strings& by = {}) const;
  [[nodiscard]] Table group_by(const Strings& by = {}) const;
  [[nodiscard]] Table weighted_sum_by(const std::string& wcol, const Strings& by = {}) const;
  [[nodiscard]] Table weighted_avg_by(const std::string& wcol, const Strings& by = {}) const;
  /// One row for each distinct tuple of the listed columns and formulas (none: all columns).
  [[nodiscard]] Table select_distinct(const Strings& formulas = {},
                                      const Params& params = {}) const;
  /// The first rows of each group, group by group.
  [[nodiscard]] Table head_by(std::int64_t num_rows, const Strings& by = {}) const;
  [[nodiscard]] Table tail_by(std::int64_t num_rows, const Strings& by = {}) const;
  /// A row for each element of the vectors in `cols` (none: all vector columns). A row's vectors
  /// must be equally long, unless `null_fill` pads them.
  [[nodiscard]] Table ungroup(const Strings& cols = {}, bool null_fill = false) const;

  /// Adds cumulative and rolling columns, computed over each group's rows in order.
  [[nodiscard]] Table update_by(const std::vector<UpdateByOperation>& ops, const Strings& by = {},
                                const Params& params = {}) const;

  // In a join, `on` has "Key" or "Left = Right", and `joins` the right columns to add, which may be
  // renamed as "New = Old" (none: all that are not named like a left key).

  /// Each row with the one right row that has its key, or with nulls.
  [[nodiscard]] Table natural_join(const Table& table, const Strings& on, const Strings& joins = {},
                                   NaturalJoinType type = NaturalJoinType::ErrorOnDuplicate) const;
  /// As `natural_join`, but a row with no match is an error.
  [[nodiscard]] Table exact_join(const Table& table, const Strings& on,
                                 const Strings& joins = {}) const;
  /// A row for each matching pair. A left row starts with room for 2^`reserve_bits` matches.
  [[nodiscard]] Table join(const Table& table, const Strings& on = {}, const Strings& joins = {},
                           std::int64_t reserve_bits = 10) const;
  /// As `join`, but a left row with no match stays, with nulls.
  [[nodiscard]] Table left_outer_join(const Table& r_table, const Strings& on = {},
                                      const Strings& joins = {},
                                      std::int64_t reserve_bits = 10) const;
  /// As `left_outer_join`, followed by the right rows that have no match.
  [[nodiscard]] Table full_outer_join(const Table& r_table, const Strings& on = {},
                                      const Strings& joins = {}) const;
  /// Each row with the latest right row at or before it. The last of `on` is the stamp: "T", "Left
  /// >= Right" or "Left > Right".
  [[nodiscard]] Table aj(const Table& table, const Strings& on, const Strings& joins = {}) const;
  /// Each row with the earliest right row at or after it: "T", "Left <= Right" or "Left < Right".
  [[nodiscard]] Table raj(const Table& table, const Strings& on, const Strings& joins = {}) const;

  /// This table as it was when `trigger_table` last changed.
  [[nodiscard]] Table snapshot_when(const Table& trigger_table,
                                    const SnapshotWhenOptions& options = {}) const;
  /// All the rows that a blink table has from now on.
  [[nodiscard]] Table blink_to_append_only() const;
  /// Only the rows that each cycle adds.
  [[nodiscard]] Table add_only_to_blink() const;
  /// The same rows without the blink mark, so that aggregations see them leave.
  [[nodiscard]] Table remove_blink() const;
  /// The latest `capacity` rows that were added. `initialize` starts with the present ones.
  [[nodiscard]] Table ring_table(std::int64_t capacity, bool initialize = true) const;
  /// The rows whose `ts_col` is within `duration` of the graph's clock. Older ones are freed, even
  /// when no input arrives.
  [[nodiscard]] Table keep_last(const std::string& ts_col, Duration duration) const;

  /// A table of its own for each distinct key.
  [[nodiscard]] PartitionedTable partition_by(const Strings& by, bool drop_keys = false) const;
  /// Each row under the row whose `id_col` is its `parent_col`.
  [[nodiscard]] HierarchicalTable tree(const std::string& id_col, const std::string& parent_col,
                                       bool promote_orphans = false) const;
  /// The aggregations for each prefix of `by`, under a grand total.
  [[nodiscard]] HierarchicalTable rollup(const std::vector<Aggregation>& aggs,
                                         const Strings& by = {},
                                         bool include_constituents = false) const;

  [[nodiscard]] const std::shared_ptr<Handle>& handle() const { return handle_; }

private:
  std::shared_ptr<Handle> handle_;
};

struct AggByOptions {
  /// Keeps the row of a group that has no rows.
  bool preserve_empty = false;
  /// Its present keys become the first groups.
  std::optional<Table> initial_groups{};
  /// For the aggregations that have formulas or filters.
  Params params{};
};

/// The rows of all `tables`, stacked in order. They must have the same columns.
Table merge(const std::vector<Table>& tables);
/// The rows of `tables`, each sorted by `order_by`, in that order. Ties go to the earlier table.
Table merge_sorted(const std::vector<Table>& tables, const Strings& order_by,
                   const std::vector<SortDirection>& order = {});

/// Snapshots of several tables, all from one step. Those that tick must be in one graph.
std::vector<Snapshot> snapshot(const std::vector<Table>& tables);

} // namespace tickgraph
