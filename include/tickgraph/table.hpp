#pragma once

#include <tickgraph/listener.hpp>
#include <tickgraph/operation.hpp>
#include <tickgraph/rows.hpp>

#include <cstdint>
#include <memory>
#include <string>

namespace tickgraph {

enum class SortDirection : std::uint8_t { Ascending, Descending };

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
  [[nodiscard]] Table where(const Strings& filters, const Params& params = {}) const;

  /// Only the listed columns and formulas (none: all columns), computed once and stored.
  [[nodiscard]] Table select(const Strings& formulas = {}, const Params& params = {}) const;
  /// All columns and then the formulas, computed once and stored.
  [[nodiscard]] Table update(const Strings& formulas, const Params& params = {}) const;
  /// As `select`, but computed on every read.
  [[nodiscard]] Table view(const Strings& formulas, const Params& params = {}) const;
  /// As `update`, but computed on every read.
  [[nodiscard]] Table update_view(const Strings& formulas, const Params& params = {}) const;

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

  /// One row for each distinct key, in order of first appearance. Of a blink table, it covers every
  /// row since this call.
  [[nodiscard]] Table agg_by(const std::vector<Aggregation>& aggs, const Strings& by = {}) const;
  [[nodiscard]] Table count_by(const std::string& col, const Strings& by = {}) const;
  // These aggregate every column that is not a key, under its own name.
  [[nodiscard]] Table sum_by(const Strings& by = {}) const;
  [[nodiscard]] Table avg_by(const Strings& by = {}) const;
  [[nodiscard]] Table var_by(const Strings& by = {}) const;
  [[nodiscard]] Table std_by(const Strings& by = {}) const;
  [[nodiscard]] Table min_by(const Strings& by = {}) const;
  [[nodiscard]] Table max_by(const Strings& by = {}) const;
  [[nodiscard]] Table first_by(const Strings& by = {}) const;
  [[nodiscard]] Table last_by(const Strings& by = {}) const;
  [[nodiscard]] Table weighted_sum_by(const std::string& wcol, const Strings& by = {}) const;
  [[nodiscard]] Table weighted_avg_by(const std::string& wcol, const Strings& by = {}) const;
  /// One row for each distinct tuple of the listed columns and formulas (none: all columns).
  [[nodiscard]] Table select_distinct(const Strings& formulas = {},
                                      const Params& params = {}) const;

  [[nodiscard]] const std::shared_ptr<Handle>& handle() const { return handle_; }

private:
  std::shared_ptr<Handle> handle_;
};

/// Snapshots of several tables, all from one step. Those that tick must be in one graph.
std::vector<Snapshot> snapshot(const std::vector<Table>& tables);

} // namespace tickgraph
