#include "tools/readable.hpp"
#include "tools/trace/diagnosis.hpp"
#include "tools/trace/formats.hpp"

#include <tickgraph/operation.hpp>
#include <tickgraph/print.hpp>

namespace tickgraph::trace {
namespace {

constexpr std::size_t listed = 8;

std::string grid(const Strings& names, const std::vector<Row>& rows) {
  std::vector<std::vector<std::string>> lines = {names};
  std::vector<std::size_t> widths(names.size());
  for (const Row& row : rows) {
    auto& cells = lines.emplace_back(row.size());
    std::ranges::transform(row, cells.begin(),
                           [](const Value& cell) { return printable(cell.to_string()); });
  }
  for (const auto& cells : lines) {
    for (std::size_t column = 0; column < cells.size(); ++column) {
      widths[column] = std::max(widths[column], cells[column].size());
    }
  }
  std::string text;
  for (const auto& cells : lines) {
    text += fmt::format("    {:<{}}", cells[0], widths[0]);
    for (std::size_t column = 1; column < cells.size(); ++column) {
      text += fmt::format("  {:>{}}", cells[column], widths[column]);
    }
    text += '\n';
  }
  return text;
}

std::string describe_tables(TableList tables) {
  Duration running{};
  Duration waiting{};
  for (const TableTotals* table : tables) {
    add_to(running, table->run_time);
    add_to(waiting, table->wait_time);
  }
  std::erase_if(tables, [](const TableTotals* table) { return table->runs == 0; });
  const std::size_t count = std::min(tables.size(), listed);
  std::vector<Row> costs(count);
  std::transform(
      tables.data(), tables.data() + count, costs.begin(), [&](const TableTotals* table) {
        const double share = static_cast<double>(table->run_time.count()) /
                             static_cast<double>(std::max<std::int64_t>(running.count(), 1));
        return Row{table->table.name,
                   table->table.operation,
                   table->runs,
                   table->changed_rows,
                   readable(table->run_time),
                   fmt::format("{:.0f}%", 100 * share),
                   readable(table->wait_time)};
      });
  std::ranges::stable_sort(tables, std::greater(), &TableTotals::peak_bytes);
  std::vector<Row> memory(count);
  std::transform(tables.data(), tables.data() + count, memory.begin(),
                 [](const TableTotals* table) {
                   return Row{table->table.name, readable_bytes(table->bytes),
                              readable_bytes(table->peak_bytes)};
                 });
  return fmt::format(
      "  Its tables ran for {}, and waited {} for a thread. The costliest:\n{}  The largest:\n{}",
      readable(running), readable(waiting),
      grid({"Table", "Operation", "Runs", "Rows", "Ran", "Share", "Waited"}, costs),
      grid({"Table", "Last", "Peak"}, memory));
}

std::string describe_slowest(const GraphSummary& graph, const Tables& tables) {
  const auto& [cycle, costs] = *graph.slowest;
  const std::vector<Run> path = critical_path(cycle, tables);
  // Of a long path, only the steps that matter.
  const Duration least = path.size() > 2 * listed
                             ? (cycle.end - cycle.start) / static_cast<int>(2 * listed)
                             : Duration();
  std::vector<Row> rows;
  for (const Run& run : path) {
    if (run.end - run.ready >= least) {
      rows.push_back(
          {tables.name(run.table), readable(run.start - run.ready), readable(run.end - run.start)});
    }
  }
  return fmt::format("  The slowest was step {}, at {}. It ended {} after it was due:\n    {}.\n  "
                     "Its critical path{}:\n{}",
                     cycle.step, to_string(cycle.time), readable(elapsed(cycle)),
                     printable(diagnose(costs, graph.normal, tables).explanation),
                     rows.size() < path.size()
                         ? fmt::format(", less {} short runs", path.size() - rows.size())
                         : "",
                     grid({"Table", "Waited", "Ran"}, rows));
}

/// Two instants may be further apart than a duration can say.
Duration length_of(const Episode& episode) {
  return episode.to > episode.from
             ? std::min(episode.to, add_capped(episode.from, Duration::max())) - episode.from
             : Duration();
}

std::string describe_episodes(const GraphSummary& graph, const Tables& tables) {
  std::string text =
      graph.episodes.empty()
          ? ""
          : fmt::format("  Episodes of overruns: {}, the worst first.\n", graph.episode_count);
  for (const Episode& episode :
       std::span(graph.episodes).first(std::min(graph.episodes.size(), listed))) {
    text +=
        fmt::format("    From {} for {} (steps {} to {}), overruns: {}, time lost: {}\n      {}.\n",
                    to_string(episode.from), readable(length_of(episode)), episode.first_step,
                    episode.last_step, episode.overruns, readable(episode.lost),
                    printable(diagnose(episode.costs, graph.normal, tables).explanation));
  }
  return text;
}

std::string describe_pools(const Summary& summary) {
  std::vector<Row> rows;
  rows.reserve(summary.pools.size());
  for (const auto& [name, pool] : summary.pools) {
    rows.push_back({name, pool.stats.capacity, pool.peak_capacity, pool.stats.held,
                    pool.stats.borrows, pool.stats.misses, pool.stats.discards});
  }
  return fmt::format(
      "Recyclers, in blocks, over {} windows:\n{}", summary.window_count,
      grid({"Pool", "Capacity", "Peak", "Held", "Borrows", "Misses", "Discards"}, rows));
}

} // namespace

std::string to_text(const Summary& summary) {
  std::string text = summary.graphs.empty() ? "No cycle was traced.\n\n" : "";
  std::map<std::string, TableList> tables = summary.tables.by_graph();
  for (const auto& [name, graph] : summary.graphs) {
    const GraphStats stats = graph.times.summary();
    text += fmt::format("Graph {}: {} cycles with a target of {}, of which {} overran\n  Median "
                        "{}, 99th percentile {}, longest {}\n",
                        printable(name), stats.cycles, readable(graph.target), stats.overruns,
                        readable(stats.median), readable(stats.p99), readable(stats.longest));
    text += describe_episodes(graph, summary.tables);
    text += describe_slowest(graph, summary.tables);
    text += describe_tables(std::move(tables[name])) + "\n";
  }
  text += summary.pools.empty() ? "" : describe_pools(summary) + "\n";
  for (const std::string& note : summary.notes) {
    text += "Note: " + printable(note) + "\n\n";
  }
  text.pop_back();
  return text;
}

} // namespace tickgraph::trace
