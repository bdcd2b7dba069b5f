#include "base/trace_writer.hpp"
#include "tests/runtime/fixture.hpp"

#include <nlohmann/json.hpp>
#include <unistd.h>

#include <fstream>
#include <future>
#include <sstream>

namespace tickgraph::harness {
namespace {

using nlohmann::json;

struct Traced {
  std::filesystem::path file =
      std::filesystem::temp_directory_path() / fmt::format("tickgraph-{}.jsonl", getpid());

  Traced() = default;
  Traced(const Traced&) = delete;
  Traced& operator=(const Traced&) = delete;
  ~Traced() { std::filesystem::remove(file); }

  [[nodiscard]] std::vector<json> records(std::string_view event) const {
    std::vector<json> found;
    std::ifstream lines(file);
    for (std::string line; std::getline(lines, line);) {
      if (json record = json::parse(line); record["event"] == event) {
        found.push_back(std::move(record));
      }
    }
    return found;
  }
};

/// Keeps what a trace gives it. Read it only after a flush.
struct Sink {
  std::string text;

  [[nodiscard]] std::function<void(std::string_view)> callback() {
    return [this](std::string_view lines) { text += lines; };
  }

  /// Each record's event, with its step, name or `what`.
  [[nodiscard]] std::string outline() const {
    std::string outline;
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);) {
      const json record = json::parse(line);
      const std::string step = record["event"] == "cycle" ? record["step"].dump() : "";
      outline += fmt::format("{}({}) ", record["event"].get<std::string>(),
                             record.value("name", record.value("what", step)));
    }
    return outline;
  }
};

} // namespace

TEST_CASE_FIXTURE(Traced, "a trace has the tables, the cycles, and the nodes that ran") {
  {
    Trades fixture({.trace = {.file = file}});
    {
      const LivenessBlock block;
      (void)fixture.trades.where("Sym != `\"`").named("<\n>").listen([](const Update&) {});
      fixture.tick({"a", 1});
    }
    fixture.input.fail("lost");
    fixture.graph.step();
  }
  const json start = records("start").at(0);
  CHECK(start["version"] == 1);
  CHECK(start["settings"]["SoftRecycler.shrinkFraction"] == 0.1);
  const json table = records("table").at(3);
  CHECK(table == json::parse(R"({"event": "table", "table": 2, "name": "<\n>", "graph": "main",
                                 "op": {"where": {"filters": ["Sym != `\"`"]}}, "parents": [1]})"));
  const json cycle = records("cycle").at(0);
  CHECK((cycle["step"] == 1 && cycle["time"] == "1970-01-01T00:00:00.100Z" &&
         cycle["queued_rows"] == 1));
  const json source = records("node").at(0);
  CHECK((source["table"] == 1 && source["added"] == 1 && source["bytes"] > 0));
  CHECK(source["start_ns"] >= cycle["start_ns"]);
  CHECK(source["run_ns"] <= cycle["duration_ns"]);
  CHECK(records("listener").at(0)["added"] == 1);
  CHECK(records("release").at(1)["table"] == 2);
  CHECK(records("failure").at(0)["message"] == "table 'trades': lost");
}

TEST_CASE_FIXTURE(Traced,
                  "windows follow the slowest graph, and show that steady cycles miss no block") {
  Runtime runtime({.trace = {.file = file}, .scheduler_seed = 1});
  const UpdateGraph fast = runtime.graph("fast", {.cycle = 10ms, .clock = Clock::Simulated});
  const UpdateGraph slow = runtime.graph("slow", {.cycle = 5s, .clock = Clock::Simulated});
  const std::array tables = {fast.time_table(10ms).count_by("N"), slow.time_table(5s)};
  runtime.run_until(Instant(16s));
  slow.stop();
  runtime.run_until(Instant(17'500ms));
  runtime.flush_trace();
  const std::vector<json> windows = records("window");
  std::vector<double> lengths(windows.size());
  std::ranges::transform(windows, lengths.begin(),
                         [](const json& window) { return window["length_ms"].get<double>(); });
  REQUIRE(lengths == std::vector<double>{7500, 7500, 1000, 1000});
  const json pool = windows[1]["pools"]["array.long"];
  CHECK(pool["borrows"] > 700);
  CHECK((pool["misses"] == 0 && pool["held"] == 1 && pool["capacity"] == 1024));
}

TEST_CASE("a trace can be switched on and off, and begins with the live tables") {
  Sink sink;
  Trades fixture;
  (void)fixture.trades.where("Size > 1").named("gone");
  fixture.tick({"a", 1});
  fixture.runtime.trace({.sink = sink.callback()});
  fixture.tick({"a", 1});
  (void)fixture.trades.snapshot();
  fixture.runtime.trace({});
  fixture.tick({"a", 1});
  CHECK(sink.outline() == "start() table(trades) cycle(2) node() between(snapshot) ");
}

TEST_CASE("a trace can leave out the cycles that are fast") {
  Sink sink;
  Trades fixture({.trace = {.sink = sink.callback(), .slower_than = 1h}});
  fixture.tick({"a", 1});
  fixture.runtime.flush_trace();
  CHECK(sink.outline().find("cycle") == std::string::npos);

  fixture.runtime.trace({.sink = sink.callback(), .slower_than = 5ms});
  const Listener slow =
      fixture.trades.listen([](const Update&) { std::this_thread::sleep_for(6ms); });
  fixture.tick({"a", 1});
  fixture.runtime.trace({});
  CHECK(sink.outline().find("cycle(2) node() listener()") != std::string::npos);
}

TEST_CASE("a wall-clock graph drops what a stalled sink cannot take, and says so") {
  std::promise<void> go_on;
  std::atomic<bool> stalls = false;
  std::string text;
  Runtime runtime(
      {.trace = {.sink = [&, stall = go_on.get_future().share()](std::string_view lines) {
         if (stalls) {
           stall.wait();
         }
         text += lines;
       }}});
  stalls = true;
  const UpdateGraph graph = runtime.graph("live", {.cycle = 1h, .cycle_on_input = true});
  const Publisher input = graph.publisher(trade_schema);
  Table last = input.table();
  for (int depth = 1; depth < 100; ++depth) {
    last = last.drop_columns({});
  }
  for (int cycle = 0; cycle < 700; ++cycle) {
    input.add({{"a", 1}});
    graph.flush();
  }
  go_on.set_value();
  runtime.trace({});

  const auto count = [&](std::string_view event) {
    std::int64_t found = 0;
    const std::string start = fmt::format(R"({{"event":"{}")", event);
    for (auto at = text.find(start); at != std::string::npos; at = text.find(start, at + 1)) {
      ++found;
    }
    return found;
  };
  REQUIRE(count("dropped") == 1);
  const std::size_t at = text.find(R"({"event":"dropped")");
  const json dropped = json::parse(text.substr(at, text.find('\n', at) - at));
  CHECK(count("cycle") == graph.stats().cycles);
  CHECK(count("node") + dropped["records"].get<std::int64_t>() == 100 * count("cycle"));
  CHECK(dropped["last_step"] == graph.stats().cycles);
}

TEST_CASE("a stalled sink does not make filters' records pile up") {
  std::promise<void> go_on;
  std::atomic<bool> stalls = false;
  std::string text;
  const Settings settings;
  TraceWriter writer({.sink =
                          [&, stall = go_on.get_future().share()](std::string_view lines) {
                            if (stalls) {
                              stall.wait();
                            }
                            text += lines;
                          }},
                     settings, SteadyTime());
  stalls = true;
  constexpr std::int64_t cycles = 150'000;
  for (std::int64_t step = 1; step <= cycles; ++step) {
    writer.add(trace::Between{"live", step, "snapshot", 0, {}, {}}, IfBehind::Drop);
    writer.add(trace::Pushdown{}, IfBehind::Wait);
  }
  go_on.set_value();
  writer.close();
  std::int64_t kept = 0;
  std::int64_t dropped = 0;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(R"({"event":"dropped")")) {
      dropped += json::parse(line)["records"].get<std::int64_t>();
    } else {
      ++kept;
    }
  }
  CHECK(kept < cycles);
  CHECK(kept + dropped == 1 + 2 * cycles);
}

TEST_CASE("what a sink throws comes back from flush_trace") {
  std::atomic<bool> is_broken = false;
  Trades fixture({.trace = {.sink = [&](std::string_view) {
                    if (is_broken) {
                      throw std::runtime_error("no line");
                    }
                  }}});
  is_broken = true;
  fixture.tick({"a", 1});
  check_error(ErrorKind::Output, "cannot write the trace: no line",
              [&] { fixture.runtime.flush_trace(); });
}

TEST_CASE("a trace that cannot be written is an error") {
  check_error(ErrorKind::Output, "No space left",
              [] { const Runtime runtime({.trace = {.file = "/dev/full"}}); });
}

} // namespace tickgraph::harness
