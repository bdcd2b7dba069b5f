#include "base/trace.hpp"

#include "base/json_text.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

namespace tickgraph {
namespace {

class Formatter {
public:
  Formatter(std::string& text, SteadyTime origin) : text_(text), origin_(origin) {}

  void operator()(const trace::Start& start) {
    std::string fields;
    for (const Settings::Entry& entry : start.settings->list()) {
      if (entry.value != "default") {
        fields += (fields.empty() ? "" : ",") + json_string(entry.name) + ":" +
                  (entry.value == "unlimited" ? json_string(entry.value) : entry.value);
      }
    }
    line(R"({{"event":"start","version":{},"part":{},{}"settings":{{{}}}}})", trace::format_version,
         start.part,
         start.slower_than > Duration()
             ? fmt::format(R"("slower_than_ns":{},)", nanos(start.slower_than))
             : "",
         fields);
  }

  void operator()(const trace::Table& table) {
    line(R"({{"event":"table","table":{},"name":{},"graph":{},"op":{{{}:{}}},"parents":[{}]}})",
         table.id, json_string(table.name), table.graph.empty() ? "null" : json_string(table.graph),
         json_string(table.operation), table.arguments_json, join(table.parents));
  }

  void operator()(const trace::Cycle& cycle) {
    const std::string graph = json_string(cycle.graph);
    line(FMT_COMPILE(
             R"({{"event":"cycle","graph":{},"step":{},"time":"{}","start_ns":{},"late_ns":{},)"
             R"("duration_ns":{},"target_ns":{},"queued_rows":{}}})"),
         graph, cycle.step, to_string(cycle.time), nanos(cycle.start - origin_), cycle.late.count(),
         nanos(cycle.end - cycle.start), cycle.target.count(), cycle.queued_rows);
    for (const trace::Run& run : cycle.runs) {
      line(
          FMT_COMPILE(
              R"({{"event":"{}","graph":{},"step":{},"table":{},"thread":{},"start_ns":{},"wait_ns":{},)"
              R"("run_ns":{},"added":{},"removed":{},"modified":{},"bytes":{}}})"),
          run.is_listener ? "listener" : "node", graph, cycle.step, run.table, run.thread,
          nanos(run.start - origin_), nanos(run.start - run.ready), nanos(run.end - run.start),
          run.added, run.removed, run.modified, run.bytes);
    }
  }

  void operator()(const trace::Between& between) {
    line(
        R"({{"event":"between","graph":{},"step":{},"what":{},"table":{},"start_ns":{},"run_ns":{}}})",
        json_string(between.graph), between.step, json_string(between.what),
        between.table != 0 ? std::to_string(between.table) : "null", nanos(between.start - origin_),
        nanos(between.end - between.start));
  }

  void operator()(const trace::Dropped& dropped) {
    line(R"({{"event":"dropped","graph":{},"first_step":{},"last_step":{},"records":{}}})",
         json_string(dropped.graph), dropped.first_step, dropped.last_step, dropped.records);
  }

  void operator()(const trace::Window& window) {
    std::string pools;
    for (const auto& [name, pool] : window.pools) {
      pools +=
          fmt::format(R"({}{}:{{"capacity":{},"held":{},"borrows":{},"misses":{},"discards":{}}})",
                      pools.empty() ? "" : ",", json_string(name), pool.capacity, pool.held,
                      pool.borrows, pool.misses, pool.discards);
    }
    line(R"({{"event":"window","length_ms":{},"pools":{{{}}}}})",
         std::chrono::duration<double, std::milli>(window.length).count(), pools);
  }

  void operator()(const trace::Pushdown& pushdown) {
    line(R"({{"event":"pushdown","table":{},"technique":{},"rows_in":{},"rows_out":{},)"
         R"("rows_to_test":{},"row_groups_read":{},"row_groups_skipped":{}}})",
         pushdown.table, json_string(pushdown.technique), pushdown.rows_in, pushdown.rows_out,
         pushdown.rows_to_test, pushdown.row_groups_read, pushdown.row_groups_skipped);
  }

  void operator()(const trace::Release& release) {
    line(R"({{"event":"release","table":{}}})", release.table);
  }

  void operator()(const trace::Failure& failure) {
    line(R"({{"event":"failure","table":{},"message":{}}})", failure.table,
         json_string(failure.message));
  }

private:
  static std::int64_t nanos(Duration duration) { return duration.count(); }

  static std::string join(const std::vector<TableId>& ids) {
    std::string joined;
    for (const TableId id : ids) {
      joined += (joined.empty() ? "" : ",") + std::to_string(id);
    }
    return joined;
  }

  template <class Format, class... Args> void line(const Format& format, const Args&... args) {
    if constexpr (std::is_array_v<Format>) {
      fmt::format_to(fmt::appender(line_), fmt::runtime(format), args...);
    } else {
      fmt::format_to(fmt::appender(line_), format, args...);
    }
    line_.push_back('\n');
    text_.append(line_.data(), line_.size());
    line_.clear();
  }

  std::string& text_;
  SteadyTime origin_;
  fmt::memory_buffer line_;
};

} // namespace

void trace::format(const Record& record, SteadyTime origin, std::string& text) {
  std::visit(Formatter(text, origin), record);
}

} // namespace tickgraph
