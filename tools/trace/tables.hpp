#pragma once

#include "base/trace.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

#include <map>

namespace tickgraph::trace {

/// What a trace says of one table or listener.
struct TableTotals {
  Table table{};
  bool is_listener = false;
  bool is_released = false;
  std::int64_t runs = 0;
  Duration run_time{};
  Duration wait_time{};
  /// In the cycles that did not overrun.
  Duration normal_run_time{};
  std::int64_t changed_rows = 0;
  std::size_t bytes = 0;
  std::size_t peak_bytes = 0;
};

using TableList = std::vector<const TableTotals*>;

class Tables {
public:
  void describe(const Table& table);
  /// Of the released tables, only the costliest are kept.
  void release(TableId id);

  /// Makes one up for a table that the trace did not describe.
  TableTotals& operator[](TableId id);
  [[nodiscard]] const TableTotals* find(TableId id) const;
  [[nodiscard]] std::string name(TableId id) const;
  /// "table 'name'" or "listener 'name'".
  [[nodiscard]] std::string label(TableId id) const;
  /// Those of each graph, the costliest first.
  [[nodiscard]] std::map<std::string, TableList> by_graph() const;

private:
  boost::unordered_flat_map<TableId, TableTotals> tables_;
  std::vector<TableId> released_;
};

} // namespace tickgraph::trace
