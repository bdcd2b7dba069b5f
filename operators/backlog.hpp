#pragma once

#include "storage/delta.hpp"
#include "storage/table_data.hpp"

namespace tickgraph {

/// The current values of `rows`, in a form that the table's next writes need not copy blocks for.
Batch batch_of_rows(const TableData& table, const RowSet& rows);

/// Several cycles of a table as one delta, with copies of the values that it concerns.
struct Coalesced {
  Delta delta;
  Batch added;
  Batch modified;
  /// Set in place of those two if copying them would hold up the graph.
  TablePtr frozen;

  /// Previous values in the order in which they were saved, under their rows' old keys.
  struct Saved {
    Array<RowKey> keys;
    std::vector<std::vector<Chunk>> columns;

    /// Those of some of the rows, in key order. It takes a sort, so it is left to the receiver.
    [[nodiscard]] Batch of(const RowSet& rows, const Schema& schema) const;
  } previous;

  /// Copies the rows out of `frozen`, if it is set, and lets its blocks go. Any thread may.
  void thaw();
};

/// Gathers a table's deltas for a receiver that has its present rows, but is slower than its graph.
class Backlog {
public:
  virtual ~Backlog() = default;

  /// Call it in the cycle of `delta`.
  virtual void add(const DeltaPtr& delta) = 0;
  /// Does on the calling thread, at any time, work that `take` would otherwise do in the graph.
  virtual void prepare() {}
  /// Call it between cycles.
  virtual Coalesced take() = 0;
};

/// Past a million changes, a row costs memory once however often it changes.
std::unique_ptr<Backlog> make_coalescer(TablePtr table);
/// Keeps every row of a blink table, under new keys, as if they had all come in one cycle.
/// `add` throws if more than `most_rows` wait.
std::unique_ptr<Backlog> make_blink_backlog(TablePtr table, std::int64_t most_rows);

} // namespace tickgraph
