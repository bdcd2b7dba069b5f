#pragma once

#include <tickgraph/table.hpp>

#include <optional>
#include <span>

namespace tickgraph {

/// What a lookup gives for a key that the index does not have.
inline constexpr RowKey null_row_key = -1;

/// A graph's count of cycles.
struct LogicalClock {
  /// Of the cycle that runs, or else of the last one.
  std::int64_t step = 0;
  bool is_updating = false;
};

class KeyIndex;

/// The rows of a table by key, kept up to date with it. While it lives, filters, aggregations and
/// joins on those columns use it for their first load. It is held as its `table` is.
///
/// Threads: any, also while the graph runs. To know which state its lookups answered for, a reader
/// takes `clock().step` before them, and compares `last_state_change_step` with it after them:
/// - less: both states were those of that step;
/// - equal: the previous state may be wrong, and the current one is right only if the reader called
///   `await_step` first;
/// - greater: neither can be trusted, so it starts again.
class DataIndex {
public:
  /// One row for each key, in order of first appearance: the key columns, and in `dh_row_set` the
  /// keys of the source's rows.
  [[nodiscard]] const Table& table() const { return table_; }
  [[nodiscard]] Strings key_columns() const;

  /// The row key in `table` for a value of each key column, or `null_row_key`. The previous state
  /// is that at the start of the running cycle, and between cycles the current one.
  [[nodiscard]] RowKey lookup(const Row& key, bool use_prev = false) const;
  /// The same for many keys: a chunk for each key column, at least one, all of one size.
  void lookup(std::span<const Chunk> key_chunks, std::vector<RowKey>& row_keys,
              bool use_prev = false) const;

  /// The step in which its keys last began to change. Nothing if it is static.
  [[nodiscard]] std::optional<std::int64_t> last_state_change_step() const;
  /// Never waits for a cycle.
  [[nodiscard]] LogicalClock clock() const;
  /// Waits until the index has taken the changes of `step`, which must have begun.
  void await_step(std::int64_t step) const;

  /// How many operations have used it.
  [[nodiscard]] std::int64_t uses() const;

private:
  friend class Indexes;

  DataIndex(Table whole, Table table, std::shared_ptr<const KeyIndex> index,
            std::vector<std::size_t> places)
      : whole_(std::move(whole)), table_(std::move(table)), index_(std::move(index)),
        places_(std::move(places)) {}

  /// The index's own table, which `table_` shows under the caller's names and in their order.
  Table whole_;
  Table table_;
  std::shared_ptr<const KeyIndex> index_;
  std::vector<std::size_t> places_;
};

/// The index of `table` on these columns. Tables that have the same rows and columns, under any
/// names, share it. Without `create_if_absent`, a missing one is an error.
[[nodiscard]] DataIndex data_index(const Table& table, const Strings& key_cols,
                                   bool create_if_absent = true);
[[nodiscard]] bool has_data_index(const Table& table, const Strings& key_cols);

} // namespace tickgraph
