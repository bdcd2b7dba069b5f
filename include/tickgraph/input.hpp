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
  explicit Publisher(Table table) : Writer(std::move(table)) {}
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
  friend class Transaction;
  friend class UpdateGraph;
  InputTable(Table table, Schema keys) : Writer(std::move(table)), keys_(std::move(keys)) {}

  Schema keys_;
};

/// Writes to several sources of one graph, which all land in the same cycle, in order.
class Transaction {
public:
  // These check the rows at once, and queue nothing.
  Transaction& add(const Writer& writer, const Batch& batch);
  Transaction& add(const Writer& writer, const std::vector<Row>& rows);
  Transaction& add(const Writer& writer, std::initializer_list<Row> rows) {
    return add(writer, std::vector<Row>(rows));
  }
  Transaction& remove(const InputTable& table, const Batch& keys);

  /// Queues the writes as `Writer::add` does, and leaves the transaction empty.
  void commit();
  /// Returns false, having queued nothing and keeping the writes, if the queue is full.
  [[nodiscard]] bool try_commit();

private:
  struct Write {
    std::shared_ptr<Handle> table;
    Batch rows;
    bool removes;
  };

  bool push(bool waits);

  std::vector<Write> writes_;
};

} // namespace tickgraph
