#pragma once

#include <tickgraph/update_graph.hpp>

namespace tickgraph {

/// A delta spelled out. Keys ascend, and the batches have every column and a row for each key.
struct ScriptedChange {
  std::vector<RowKey> removed;
  std::vector<Shift> shifts;
  std::vector<RowKey> added;
  std::vector<RowKey> modified;
  std::vector<std::string> modified_columns;
  Batch added_rows;
  Batch modified_rows;
};

/// What a scripted table promises. A blink table removes its rows by itself.
enum class ScriptedKind : std::uint8_t { General, AddOnly, AppendOnly, Blink };

/// A source that makes any delta it is told to, so that tests can reach every case of an operator.
class ScriptedSource {
public:
  ScriptedSource(const UpdateGraph& graph, const Schema& schema, ScriptedKind kind);

  [[nodiscard]] const Table& table() const { return table_; }
  /// Queues the change, which must be valid, for the next cycle. At most one a cycle.
  void apply(ScriptedChange change) const;

private:
  Table table_;
};

} // namespace tickgraph
