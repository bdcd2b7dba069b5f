#include "base/trace.hpp"

#include "base/json_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include <fmt/ranges.h>

namespace tickgraph {
namespace {

void put_one(char*& out, std::string_view text) { out = std::ranges::copy(text, out).out; }

void put_one(char*& out, std::integral auto number) {
  constexpr std::size_t longest_number = 20;
  out = std::to_chars(out, out + longest_number, number).ptr;
}

void put(char*& out, const auto&... parts) { (put_one(out, parts), ...); }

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
    line(R"({{"event":"start","version":{},"part":{},"origin_ns":{},{}"settings":{{{}}}}})",
         trace::format_version, start.part, nanos(origin_.time_since_epoch()),
         start.slower_than > Duration()
             ? fmt::format(R"("slower_than_ns":{},)", nanos(start.slower_than))
             : "",
         fields);
  }

  void operator()(const trace::Table& table) {
    line(R"({{"event":"table","table":{},"name":{},"graph":{},"op":{{{}:{}}},"parents":[{}]}})",
         table.id, json_string(table.name), table.graph.empty() ? "null" : json_string(table.graph),
         json_string(table.operation), table.arguments_json, fmt::join(table.parents, ","));
  }

  void operator()(const trace::Cycle& cycle) {
    const std::string graph = json_string(cycle.graph);
    const std::string time = to_string(cycle.time);
    // These lines are nearly all of a trace, so they go straight into room that is known to do.
    constexpr std::size_t longest_without_graph = 384;
    const std::size_t size = text_.size();
    text_.resize(size + (1 + cycle.runs.size()) * (longest_without_graph + graph.size()));
    char* out = text_.data() + size;
    put(out, R"({"event":"cycle","graph":)", graph, R"(,"step":)", cycle.step, R"(,"time":")", time,
        R"(","start_ns":)", nanos(cycle.start - origin_), R"(,"late_ns":)", nanos(cycle.late),
        R"(,"duration_ns":)", nanos(cycle.end - cycle.start), R"(,"target_ns":)",
        nanos(cycle.target), R"(,"queued_rows":)", cycle.queued_rows, "}\n");
    for (const trace::Run& run : cycle.runs) {
      put(out, R"({"event":")", run.is_listener ? "listener" : "node", R"(","graph":)", graph,
          R"(,"step":)", cycle.step, R"(,"table":)", run.table, R"(,"thread":)", run.thread,
          R"(,"start_ns":)", nanos(run.start - origin_), R"(,"wait_ns":)",
          nanos(run.start - run.ready), R"(,"run_ns":)", nanos(run.end - run.start), R"(,"added":)",
          run.added, R"(,"removed":)", run.removed, R"(,"modified":)", run.modified, R"(,"bytes":)",
          run.bytes, "}\n");
    }
    text_.resize(static_cast<std::size_t>(out - text_.data()));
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

  template <class... Args> void line(fmt::format_string<Args...> format, Args&&... args) {
    fmt::format_to(std::back_inserter(text_), format, std::forward<Args>(args)...);
    text_ += '\n';
  }

  std::string& text_;
  SteadyTime origin_;
};

} // namespace

void trace::format(const Record& record, SteadyTime origin, std::string& text) {
  std::visit(Formatter(text, origin), record);
}

} // namespace tickgraph
