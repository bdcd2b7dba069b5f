#include "tools/command/reports.hpp"

#include "tools/readable.hpp"

#include <tickgraph/print.hpp>

#include <algorithm>
#include <cmath>
#include <tuple>

namespace tickgraph {
namespace {

double to_tenths(double value) { return std::round(value * 10) / 10; }

std::string describe_graph(const UpdateGraph& graph) {
  const GraphStats stats = graph.stats();
  std::vector<TableStats> tables = graph.table_stats();
  std::ranges::sort(tables, [](const TableStats& first, const TableStats& second) {
    return std::tie(second.run_time, first.name) < std::tie(first.run_time, second.name);
  });
  std::vector<Row> rows;
  Duration in_tables{};
  for (const TableStats& table : tables) {
    in_tables += table.run_time;
    const auto nanos = static_cast<double>(table.run_time.count());
    rows.push_back({table.name, table.operation, table.runs, table.changed_rows,
                    to_tenths(nanos / 1e3),
                    to_tenths(100 * nanos / static_cast<double>(stats.total.count()))});
  }
  const Batch costs({{"Table", Type::String},
                     {"Operation", Type::String},
                     {"Runs", Type::Long},
                     {"ChangedRows", Type::Long},
                     {"Micros", Type::Double},
                     {"Percent", Type::Double}},
                    rows);
  return fmt::format("Graph {}: {} cycles took {}, and its tables ran for {}\n"
                     "A cycle: median {}, 99th percentile {}, longest {}\n{}",
                     printable(graph.name()), stats.cycles, readable(stats.total),
                     readable(in_tables), readable(stats.median), readable(stats.p99),
                     readable(stats.longest), to_string(costs, {.max_rows = rows.size()}));
}

} // namespace

std::string describe_timing(const Query& query) {
  std::string text;
  for (const UpdateGraph& graph : query.graphs()) {
    if (graph.stats().cycles > 0) {
      text += (text.empty() ? "" : "\n") + describe_graph(graph);
    }
  }
  return text.empty() ? "No cycle ran.\n" : text;
}

std::string describe_settings() {
  std::string text;
  for (const Settings::Entry& entry : Settings().list()) {
    text += fmt::format("{} = {}\n    {}\n", entry.name, entry.value, entry.description);
  }
  return text;
}

} // namespace tickgraph
