#pragma once

#include <tickgraph/table.hpp>

#include <string>
#include <vector>

namespace tickgraph {

/// The writing end of a source table. Rows wait in the graph's queue and show, in the order of the
/// calls, in its next cycle. Threads: any.
class Writer {
public:
  [[nodiscard]] const Table& table() const { return table_; }

  /// Queues the rows. The batch needs the table's columns and types, in any order.
  /// While the graph's queue is full this waits, or throws `ErrorKind::WouldDeadlock` where nothing
  /// could drain it: in a listener, or on a manual or simulated graph.
  void add(const Batch& batch) const;
  void add(const std::vector<Row>& rows) const;
  void add(std::initializer_list<Row> rows) const { add(std::vector<Row>(rows)); }
  /// As `add`, but returns false, having queued nothing, if the queue is full.
  [[nodiscard]] bool try_add(const Batch& batch) const;

  /// Fails the table, and all that is built on it, in the next cycle.
  void fail(const std::string& message) const;

protected:
  explicit Writer(Table table) : table_(std::move(table)) {}

private:
  Table table_;
};

/// Feeds a blink table: rows show for one cycle.
class Publisher : public Writer {
private:
  friend class UpdateGraph;
  using Writer::Writer;
};

/// Feeds an append-only table, or with keys, one in which `add` overwrites the row of a known key.
class InputTable : public Writer {
public:
  /// Queues the removal of the rows with these keys; unknown keys are ignored. Needs a keyed table.
  void remove(const Batch& keys) const;
  /// Each row has the key columns, in the order in which they were named.
  void remove(const std::vector<Row>& keys) const;
  void remove(std::initializer_list<Row> keys) const { remove(std::vector<Row>(keys)); }

private:
  friend class UpdateGraph;
  InputTable(Table table, Schema keys) : Writer(std::move(table)), keys_(std::move(keys)) {}

  Schema keys_;
};

} // namespace tickgraph
