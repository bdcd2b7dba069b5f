#include "tools/trace/diagnosis.hpp"
#include "tools/trace/formats.hpp"

#include <nlohmann/json.hpp>

namespace tickgraph::trace {
namespace {

using Json = nlohmann::ordered_json;

/// The page names and draws at most this many, shared among the graphs.
constexpr std::size_t most_drawn_tables = 2000;

std::int64_t nanos(Duration duration) { return duration.count(); }

template <class Items, class Convert> Json list_of(const Items& items, Convert convert) {
  Json list = Json::array();
  for (const auto& item : items) {
    list.push_back(convert(item));
  }
  return list;
}

Json json_of(const TableTotals* totals) {
  const Table& table = totals->table;
  return {{"table", table.id},
          {"name", table.name},
          {"operation", table.operation},
          {"arguments", table.arguments_json},
          {"parents", table.parents},
          {"is_listener", totals->is_listener},
          {"runs", totals->runs},
          {"run_ns", nanos(totals->run_time)},
          {"wait_ns", nanos(totals->wait_time)},
          {"changed_rows", totals->changed_rows},
          {"bytes", totals->bytes},
          {"peak_bytes", totals->peak_bytes}};
}

class GraphWriter {
public:
  GraphWriter(const GraphSummary& graph, const Tables& tables) : graph_(graph), tables_(tables) {}

  [[nodiscard]] Json episodes() const {
    return list_of(graph_.episodes, [&](const Episode& episode) {
      return diagnosed({{"from", to_string(episode.from)},
                        {"to", to_string(episode.to)},
                        {"first_step", episode.first_step},
                        {"last_step", episode.last_step},
                        {"overruns", episode.overruns},
                        {"lost_ns", nanos(episode.lost)}},
                       episode.costs);
    });
  }

  [[nodiscard]] Json slowest(const ExplainedCycle& explained) const {
    Json json = cycle(explained);
    json["critical_path"] = list_of(critical_path(explained.cycle, tables_), [&](const Run& run) {
      return Json{{"table", run.table},
                  {"name", tables_.name(run.table)},
                  {"wait_ns", nanos(run.start - run.ready)},
                  {"run_ns", nanos(run.end - run.start)}};
    });
    return json;
  }

  [[nodiscard]] Json timeline() const {
    return list_of(graph_.timeline.peaks(), [&](const auto& peak) {
      Json json = cycle(peak.item);
      json["runs"] = list_of(peak.item.cycle.runs, [&](const Run& run) {
        return Json{run.table, run.thread, nanos(run.start - peak.item.cycle.start),
                    nanos(run.end - run.start), run.added + run.removed + run.modified};
      });
      return json;
    });
  }

private:
  [[nodiscard]] Json diagnosed(Json json, const Costs& costs) const {
    Diagnosis diagnosis = diagnose(costs, graph_.normal, tables_);
    json["cause"] = std::move(diagnosis.cause);
    json["explanation"] = std::move(diagnosis.explanation);
    return json;
  }

  [[nodiscard]] Json cycle(const ExplainedCycle& explained) const {
    const Cycle& cycle = explained.cycle;
    return diagnosed({{"step", cycle.step},
                      {"time", to_string(cycle.time)},
                      {"late_ns", nanos(cycle.late)},
                      {"duration_ns", nanos(cycle.end - cycle.start)}},
                     explained.costs);
  }

  const GraphSummary& graph_;
  const Tables& tables_;
};

Json json_of(const Summary& summary, const std::string& name, TableList tables,
             bool with_timeline) {
  const GraphSummary& graph = summary.graphs.at(name);
  const GraphStats stats = graph.times.summary();
  const GraphWriter writer(graph, summary.tables);
  Json json = {{"name", name},
               {"cycles", stats.cycles},
               {"overruns", stats.overruns},
               {"target_ns", nanos(graph.target)},
               {"median_ns", nanos(stats.median)},
               {"p99_ns", nanos(stats.p99)},
               {"longest_ns", nanos(stats.longest)},
               {"total_ns", nanos(stats.total)},
               {"late_ns", nanos(graph.late)},
               {"episode_count", graph.episode_count},
               {"episodes", writer.episodes()},
               {"slowest", writer.slowest(*graph.slowest)},
               {"table_count", tables.size()}};
  if (with_timeline) {
    tables.resize(std::min(tables.size(), most_drawn_tables / summary.graphs.size() + 1));
    Json& episodes = json["episodes"];
    while (episodes.size() > most_drawn_tables / 4 / summary.graphs.size() + 1) {
      episodes.erase(episodes.size() - 1);
    }
    json["cycles_per_point"] = graph.timeline.stretch();
    json["timeline"] = writer.timeline();
  }
  json["tables"] = list_of(tables, [](const TableTotals* table) { return json_of(table); });
  return json;
}

} // namespace

std::string to_json(const Summary& summary, bool with_timelines) {
  std::map<std::string, TableList> tables = summary.tables.by_graph();
  Json json = {{"graphs", list_of(summary.graphs,
                                  [&](const auto& entry) {
                                    return json_of(summary, entry.first,
                                                   std::move(tables[entry.first]), with_timelines);
                                  })},
               {"windows", summary.window_count},
               {"pools", list_of(summary.pools,
                                 [](const auto& entry) {
                                   const auto& [stats, peak] = entry.second;
                                   return Json{
                                       {"name", entry.first},       {"capacity", stats.capacity},
                                       {"peak_capacity", peak},     {"held", stats.held},
                                       {"borrows", stats.borrows},  {"misses", stats.misses},
                                       {"discards", stats.discards}};
                                 })},
               {"notes", summary.notes}};
  if (with_timelines) {
    json["window_timeline"] = list_of(summary.windows.peaks(), [](const auto& peak) {
      const auto& [time, window] = peak.item;
      // Appended, because looking up a key of an ordered object is a linear search.
      Json::object_t pools;
      for (const auto& [name, pool] : window.pools) {
        pools.emplace_back(name, Json{pool.capacity, pool.held});
      }
      return Json{{"time", to_string(time)}, {"length_ns", nanos(window.length)}, {"pools", pools}};
    });
  }
  return json.dump(with_timelines ? -1 : 2, ' ', true, Json::error_handler_t::replace) + "\n";
}

} // namespace tickgraph::trace
