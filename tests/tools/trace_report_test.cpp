#include "tests/connectors/scratch.hpp"
#include "tests/runtime/fixture.hpp"
#include "tools/trace/report.hpp"

#include <malloc.h>
#include <nlohmann/json.hpp>

#include <numeric>

namespace tickgraph::harness {
namespace {

using doctest::Contains;
using nlohmann::json;

struct Reported : testing::Scratch {
  std::filesystem::path file = *this / "trace.jsonl";

  [[nodiscard]] json summary(const trace::Selection& selection = {}) const {
    return json::parse(trace::report({{file}, selection, {}, {}, true}));
  }

  /// Of the episodes of the first graph that have this cause.
  [[nodiscard]] doctest::String explanations(const std::string& cause) const {
    const json all = summary();
    std::string text;
    for (const json& episode : all["graphs"][0]["episodes"]) {
      text += episode["cause"] == cause ? episode["explanation"].get<std::string>() : "";
    }
    return text.c_str();
  }
};

/// A runtime that traces, and whose formulas can `nap(microseconds)`.
struct Planted : Reported {
  Planted() {
    runtime.register_function(
        "nap", {{Type::Long},
                Type::Long,
                Purity::Impure,
                [](std::span<const Chunk> arguments, std::size_t) {
                  const auto micros = arguments[0].cells<std::int64_t>();
                  std::this_thread::sleep_for(
                      1us * std::accumulate(micros.begin(), micros.end(), std::int64_t{0}));
                  return arguments[0];
                }});
  }

  /// Ten quiet cycles, and one with these rows.
  void run(const UpdateGraph& graph, const Publisher& input, const std::vector<Row>& rows) {
    for (int cycle = 0; cycle < 10; ++cycle) {
      input.add({{"a", 1}});
      graph.flush();
    }
    input.add(Batch(trade_schema, rows));
    graph.flush();
    runtime.flush_trace();
  }

  Runtime runtime{{.threads = 1, .trace = {.file = file}}};
};

/// A made-up trace of a graph with a cycle of 100 ms, in which table 2 takes `cost(step)`.
/// If it is paced, a cycle waits for the one before.
std::string made_up(std::int64_t steps, const std::function<Duration(std::int64_t)>& cost,
                    bool is_paced = false) {
  const Settings settings;
  std::string text;
  const auto add = [&](const trace::Record& record) { trace::format(record, {}, text); };
  add(trace::Start{&settings, 0, {}});
  add(trace::Table{1, "source", "g", "publisher", "{}", {}});
  add(trace::Table{2, "heavy\x1b[2J", "g", "sort", "{}", {1}});
  add(trace::Table{3, "light", "g", "where", "{}", {1}});
  SteadyTime end;
  for (std::int64_t step = 1; step <= steps; ++step) {
    const SteadyTime due(step * 100ms);
    const SteadyTime start = is_paced ? std::max(due, end) : due;
    const SteadyTime fork = start + 10us;
    end = fork + cost(step);
    add(trace::Cycle{"g",
                     step,
                     Instant(step * 100ms),
                     start,
                     end,
                     start - due,
                     100ms,
                     5,
                     {{1, false, 1, start, start, fork, 5, 0, 0, 100},
                      {3, false, 2, fork, fork, fork + 5us, 5, 0, 0, 200},
                      {2, false, 1, fork, fork, end, 5, 0, 0, 3000}}});
  }
  return text;
}

const GraphOptions manual{.cycle = 50ms, .clock = Clock::Manual};

} // namespace

TEST_CASE_FIXTURE(Planted, "the report blames a slow table") {
  const UpdateGraph graph = runtime.graph("g", manual);
  const Publisher input = graph.publisher(trade_schema);
  const Table sums = input.table().update("X = nap(Size)").named("naps").sum_by("Sym");
  run(graph, input, {{"a", 200'000}});
  CHECK(explanations("slow_table") == Contains("table 'naps' ran for"));
}

TEST_CASE_FIXTURE(Planted, "the report blames a slow listener") {
  const UpdateGraph graph = runtime.graph("g", manual);
  const Publisher input = graph.publisher(trade_schema);
  const Listener listener = input.table().listen(
      [](const Update& update) { std::this_thread::sleep_for(update.step() > 10 ? 200ms : 0ms); });
  run(graph, input, {{"a", 1}});
  CHECK(explanations("slow_listener") == Contains("listener '"));
}

TEST_CASE_FIXTURE(Planted, "the report blames a burst of input") {
  const UpdateGraph graph = runtime.graph("g", manual);
  const Publisher input = graph.publisher(trade_schema);
  const Table naps = input.table().update("X = nap(Size)");
  run(graph, input, std::vector<Row>(20'000, {"a", 10}));
  CHECK(explanations("input_burst") == Contains("20000 rows, against 1 normally"));
}

TEST_CASE_FIXTURE(Planted, "the report blames a large first load") {
  const UpdateGraph graph = runtime.graph("g", {.cycle = 20ms});
  const InputTable input = graph.input_table(trade_schema);
  input.add({{"a", 400'000}});
  graph.flush();
  const Table naps = input.table().update("X = nap(Size)").named("naps");
  input.add({{"a", 0}});
  graph.flush();
  runtime.flush_trace();
  CHECK(explanations("between_cycles") == Contains("the first load of table 'naps'"));
}

TEST_CASE_FIXTURE(Planted, "the report blames another graph that holds the workers") {
  const UpdateGraph victim = runtime.graph("a", {.cycle = 20ms});
  const UpdateGraph hog = runtime.graph("b", {.cycle = 20ms});
  const Publisher input = hog.publisher(trade_schema);
  const Table naps = input.table().update("X = nap(Size)").named("naps");
  input.add({{"a", 400'000}});
  // Polling, as a thread that waited for a graph would also work for it.
  REQUIRE(eventually([&] { return hog.stats().longest >= 400ms; }));
  const std::int64_t cycles = victim.stats().cycles;
  REQUIRE(eventually([&] { return victim.stats().cycles > cycles + 1; }));
  runtime.flush_trace();
  CHECK(explanations("other_graph") == Contains("graph 'b' held the workers with table 'naps'"));
}

TEST_CASE_FIXTURE(Reported, "a long episode is found although the slowest cycle lies elsewhere") {
  write("trace.jsonl", made_up(3000, [](std::int64_t step) -> Duration {
          return step == 2500 ? 900ms : step > 1000 && step <= 1200 ? 120ms : 1ms;
        }));
  const json graph = summary()["graphs"][0];
  CHECK((graph["cycles"] == 3000 && graph["overruns"] == 201 && graph["episode_count"] == 2));
  CHECK(graph["episodes"][0]["first_step"] == 1001);
  CHECK(graph["episodes"][0]["last_step"] == 1200);
  CHECK(graph["episodes"][0]["explanation"] ==
        "table 'heavy\x1b[2J' ran for 120.0 ms a cycle, against 1.0 ms normally");
  CHECK(graph["slowest"]["step"] == 2500);
  const json& path = graph["slowest"]["critical_path"];
  CHECK((path.size() == 2 && path[0]["table"] == 1 && path[1]["table"] == 2));
  CHECK(graph["tables"][0]["peak_bytes"] == 3000);

  const std::string text = trace::report({{file}, {}, {}, {}, false});
  CHECK(doctest::String(text.c_str()) == Contains("for 20.02 s (steps 1001 to 1200)"));
  CHECK(text.find('\x1b') == std::string::npos);

  CHECK(summary({Instant(100s), Instant(110s), {}, {}})["graphs"][0]["overruns"] == 100);
  CHECK(summary({{}, {}, "g", 7})["graphs"][0]["slowest"]["step"] == 7);
  check_error(ErrorKind::UnknownName, "no cycle of graph 'h'",
              [&] { (void)summary({{}, {}, "h", {}}); });
  check_error(ErrorKind::InvalidArgument, "no cycle of the trace fits",
              [&] { (void)summary({{}, {}, {}, 3001}); });
}

TEST_CASE_FIXTURE(Reported, "the cycles that catch up in a paced run do not hide the cause") {
  write("trace.jsonl",
        made_up(100, [](std::int64_t step) { return step == 20 ? 2050ms : 1ms; }, true));
  const json episodes = summary()["graphs"][0]["episodes"];
  REQUIRE(episodes.size() == 1);
  CHECK(episodes[0]["overruns"] == 20);
  CHECK(episodes[0]["lost_ns"] == 1'950'010'000);
  CHECK(explanations("slow_table") == Contains("ran for 2.05 s, against 1.0 ms normally"));
}

TEST_CASE_FIXTURE(Reported, "another graph is blamed however much work follows") {
  std::string text = made_up(0, {});
  for (std::int64_t step = 1; step <= 600; ++step) {
    const SteadyTime start(step * 100ms);
    const Instant time(step * 100ms);
    trace::Cycle hog{"hog", step, time, start, start + 10ms, {}, 100ms, 0, {}};
    for (TableId table = 10; table < 20; ++table) {
      const SteadyTime from = start + (table - 10) * 1ms;
      hog.runs.push_back({table, false, 1, from, from, from + 1ms, 0, 0, 0, 0});
    }
    trace::format(hog, {}, text);
    trace::format(
        trace::Cycle{"g", step, time, hog.end, hog.end, step == 5 ? 10ms : 0ms, 5ms, 0, {}}, {},
        text);
  }
  write("trace.jsonl", text);
  CHECK(explanations("other_graph") == Contains("graph 'hog' held the workers"));
}

TEST_CASE_FIXTURE(Reported, "totals stop at a ceiling") {
  const Duration longest(trace::largest_number);
  const SteadyTime start;
  const SteadyTime end = start + longest;
  const PoolStats pool{1, 1, longest.count(), longest.count(), longest.count()};
  std::string text = made_up(0, {});
  for (std::int64_t step = 1; step <= 40; ++step) {
    // The clock leaps further than a duration can say.
    const Instant time(std::chrono::years(step == 1 ? -200 : 200));
    const trace::Run run{2, false, 1, start - longest, start, end, 1ULL << 58, 0, 0, 0};
    trace::format(trace::Between{"g", step, "load", 2, start - longest, start}, {}, text);
    trace::format(trace::Cycle{"g", step, time, start, end, longest, 1ms, 0, {run}}, {}, text);
    trace::format(trace::Window{1s, {{"long", pool}}}, {}, text);
  }
  write("trace.jsonl", text);
  const json all = summary();
  const json& graph = all["graphs"][0];
  CHECK(graph["total_ns"] == Duration::max().count());
  for (const json& total : {graph["late_ns"], graph["episodes"][0]["lost_ns"],
                            graph["tables"][0]["run_ns"], graph["tables"][0]["wait_ns"],
                            graph["tables"][0]["changed_rows"], all["pools"][0]["borrows"]}) {
    CHECK(total == trace::largest_total);
  }
  CHECK(doctest::String(trace::report({{file}, {}, {}, {}, false}).c_str()) ==
        Contains("for 9223372036.85 s (steps 1 to 40)"));
}

TEST_CASE_FIXTURE(Reported, "one long name does not widen every line of a report") {
  trace::Window window{1s, {{std::string(100'000, 'p'), {1, 1, 1, 1, 1}}}};
  for (int pool = 0; pool < 1000; ++pool) {
    window.pools.emplace_back(std::to_string(pool), PoolStats{1, 1, 1, 1, 1});
  }
  std::string text = made_up(0, {});
  trace::format(window, {}, text);
  write("trace.jsonl", text);
  CHECK(summary()["pools"].back()["name"] == std::string(400, 'p') + "...");
  CHECK(trace::report({{file}, {}, {}, {}, false}).size() < 500'000);
}

TEST_CASE("a summary's memory does not grow with the trace") {
  trace::Summary summary({});
  std::int64_t step = 0;
  const auto bytes_after = [&](std::int64_t steps) {
    for (; step < steps; ++step) {
      // Each cycle is an episode, and has a table of its own.
      const SteadyTime start(step * 2s);
      const SteadyTime end = start + 2ms;
      for (trace::Record record :
           {trace::Record(trace::Table{step, "t", "g", "sort", "{}", {}}),
            trace::Record(trace::Cycle{"g",
                                       step,
                                       Instant(step * 2s),
                                       start,
                                       end,
                                       {},
                                       1ms,
                                       0,
                                       {{step, false, 1, start, start, end, 1, 0, 0, 0}}}),
            trace::Record(trace::Release{step})}) {
        summary.add(record);
      }
    }
    return mallinfo2().uordblks;
  };
  const std::size_t early = bytes_after(40'000);
  CHECK(bytes_after(400'000) < early + 2'000'000);
}

TEST_CASE_FIXTURE(Reported, "a long trace gives a small page") {
  write("trace.jsonl",
        made_up(20'000, [](std::int64_t step) { return step % 20 == 0 ? 150ms : 1ms; }));
  (void)trace::report({{file}, {}, *this / "page.html", {}, false});
  CHECK(std::filesystem::file_size(file) > 10'000'000);
  CHECK(std::filesystem::file_size(*this / "page.html") < 1'000'000);
}

TEST_CASE_FIXTURE(Reported, "trace events are those of the selected cycles") {
  write("trace.jsonl", made_up(5, [](std::int64_t) { return 1ms; }));
  (void)trace::report({{file}, {{}, {}, {}, 2}, {}, *this / "events.json", false});
  const json events = json::parse(read("events.json"));
  std::vector<std::string> slices;
  for (const json& event : events["traceEvents"]) {
    if (event["ph"] == "X") {
      slices.push_back(fmt::format("{} {} {}", event["name"].get<std::string>().substr(0, 5),
                                   event["ts"].dump(), event["dur"].dump()));
    }
  }
  CHECK(slices == std::vector<std::string>{"cycle 200000 1010", "sourc 200000 10", "light 200010 5",
                                           "heavy 200010 1000"});
}

TEST_CASE_FIXTURE(Reported,
                  "a trace that is cut off is read up to the cut, and a damaged one is refused") {
  const std::string text = made_up(3, [](std::int64_t) { return 1ms; });
  write("trace.jsonl", text.substr(0, text.size() - 20));
  CHECK(summary()["graphs"][0]["cycles"] == 3);
  CHECK(summary()["notes"][0] ==
        file.string() + " is cut off in line 16, and was read up to there.");

  const auto check_refused = [&](const std::string& content, const std::string& words) {
    write("trace.jsonl", content);
    write("page.html", "old");
    check_error(ErrorKind::BadInput, words,
                [&] { (void)trace::report({{file}, {}, *this / "page.html", {}, false}); });
    CHECK(read("page.html") == "old");
  };
  check_refused(text + "oops\n" + text, "trace.jsonl:17: the line is not a JSON object");
  check_refused(text + R"({"event":"release"})", "trace.jsonl:17: the field 'table' is missing");
  check_refused("", "this is no trace");
  check_refused(R"({"event":"start","version":99})", "version 99");
  check_error(ErrorKind::InvalidArgument, "is read or written already",
              [&] { (void)trace::report({{file}, {}, file, {}, false}); });
}

TEST_CASE_FIXTURE(Reported, "the parts of a rotated trace read alone, and together in any order") {
  {
    Trades fixture({.trace = {.file = file, .rotate_bytes = 8000}});
    for (int cycle = 0; cycle < 200; ++cycle) {
      fixture.tick({"a", 1});
    }
  }
  std::vector<std::filesystem::path> parts;
  for (const std::string& name : names()) {
    parts.push_back(*this / name);
    CHECK(std::filesystem::file_size(parts.back()) < 9000);
  }
  const auto graph_in = [](const std::vector<std::filesystem::path>& files) {
    return json::parse(trace::report({files, {}, {}, {}, true}))["graphs"][0];
  };
  REQUIRE(parts.size() > 5);
  CHECK(graph_in(parts)["cycles"] == 200);
  CHECK(graph_in({*this / "trace.3.jsonl"})["tables"][0]["name"] == "trades");
  const std::filesystem::path later = *this / "trace.3.jsonl";
  CHECK(doctest::String(trace::report({{later, file}, {}, {}, {}, false}).c_str()) ==
        Contains("has a gap between"));
  check_error(ErrorKind::InvalidArgument, "is named twice", [&] { (void)graph_in({file, file}); });

  std::filesystem::copy(later, *this / "kept.jsonl");
  {
    const Trades shorter({.trace = {.file = file, .rotate_bytes = 8000}});
  }
  CHECK(names().size() == 2);
  check_error(ErrorKind::BadInput, "traces of different runs",
              [&] { (void)graph_in({file, *this / "kept.jsonl"}); });
}

} // namespace tickgraph::harness
