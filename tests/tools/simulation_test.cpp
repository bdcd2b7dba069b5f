#include "tests/tools/command.hpp"
#include "tools/command/driver.hpp"

#include <tickgraph/print.hpp>

#include <algorithm>
#include <fmt/core.h>
#include <limits>
#include <sstream>

namespace tickgraph::testing {
namespace {

using doctest::Contains;

const std::filesystem::path market = "examples/simulation/market.json";
const std::filesystem::path heating = "examples/simulation/heating.json";

/// Removes a numeric field from a record of the trace.
void strip(std::string& record, const std::string& field) {
  if (const std::size_t at = record.find(",\"" + field + "\":"); at != std::string::npos) {
    record.erase(at, record.find_first_of(",}", at + 1) - at);
  }
}

/// All that a run must repeat.
struct Outcome {
  std::string tables;
  std::vector<std::string> records;

  Outcome(const std::filesystem::path& file, RuntimeOptions options,
          std::optional<Instant> until = {}) {
    std::stringstream trace;
    options.trace.sink = [&](std::string_view lines) { trace << lines; };
    {
      Query query(file, {.runtime = options});
      drive(query, {.until = until});
      query.check_health();
      for (const Query::NamedTable& table : query.tables()) {
        tables += to_string(table.result, {.max_rows = std::numeric_limits<std::size_t>::max()});
      }
    }
    for (std::string record; std::getline(trace, record);) {
      if (record.starts_with(R"({"event":"table")") || record.starts_with(R"({"event":"cycle")") ||
          record.starts_with(R"({"event":"node")")) {
        for (const char* field :
             {"start_ns", "late_ns", "duration_ns", "wait_ns", "run_ns", "thread", "bytes"}) {
          strip(record, field);
        }
        records.push_back(record);
      }
    }
    std::ranges::sort(records);
  }

  void require_same(const Outcome& other) const {
    REQUIRE(tables == other.tables);
    REQUIRE(records.size() == other.records.size());
    if (const auto [ours, theirs] = std::ranges::mismatch(records, other.records);
        ours != records.end()) {
      FAIL(*ours, " differs from ", *theirs);
    }
  }
};

std::ptrdiff_t thread_count() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
}

/// A folder for queries with the graphs "a", of one second, and "b", of five.
struct Queries : Scratch {
  [[nodiscard]] std::filesystem::path query(const std::string& tables) const {
    return write("q.json", R"({"graphs": {"a": {"cycle": "1s"}, "b": {"cycle": "5s"}},
        "tables": {)" + tables +
                               "}}");
  }

  /// The command's exit status, and then all that it prints.
  [[nodiscard]] doctest::String run(const std::filesystem::path& file,
                                    const std::string& options = "") const {
    const int status =
        run_command(*this, fmt::format("run '{}' {} >out 2>&1", absolute(file).string(), options));
    return fmt::format("{}: {}", status, read("out")).c_str();
  }

  /// The rows of the table "t", without their header.
  [[nodiscard]] std::string rows(const std::string& tables, const std::string& options = "") const {
    REQUIRE(run(query(tables),
                fmt::format("--write t='{}' {}", (*this / "t.csv").string(), options)) == "0: ");
    const std::string text = read("t.csv");
    return text.substr(text.find('\n') + 1);
  }

  void check_fails(int status, const std::string& tables, const char* message) const {
    const doctest::String outcome = run(query(tables));
    CHECK(outcome == Contains(fmt::format("{}: tickgraph: ", status).c_str()));
    CHECK(outcome == Contains(message));
  }
};

/// X is 0, 1 and 2 at as many seconds after the epoch.
const std::string three_rows =
    R"("g": {"graph": "a", "generator": {"rate": 1, "rows": 3, "columns": "X = ii"}}, )";

/// A blink row with N = 0 goes round through `steps`, and "t" has each N with the time it came.
std::string loop(const std::string& steps, const std::string& options = "") {
  return R"json(
    "seed": {"graph": "a", "steps": [{"view": "N"}],
             "generator": {"rate": 1, "rows": 1, "blink": true, "columns": "N = 0L"}},
    "back": {"graph": "a", "feedback": {"table": "next", "columns": {"N": "long"})json" +
         options + R"json(}},
    "all": {"merge": ["seed", "back"]},
    "t": {"from": "all", "steps": [{"update": "At = epochSeconds(now())"}, {"last_by": "N"}]},
    "next": {"from": "all", "steps": [)json" +
         steps + "]}";
}

const std::string is_blink = R"(, "blink": true)";
const std::string up_to_three = R"({"update": "N = N + 1"}, {"where": "N <= 3"})";

TEST_CASE_FIXTURE(Queries, "200 orders of scheduling give the same tables and records") {
  const std::filesystem::path file = query(R"json(
    "asks": {"graph": "a", "generator": {"rate": 4, "poisson": true, "rows": 40, "blink": true,
                                        "columns": ["K = randomInt(0, 4)", "X = random()"]}},
    "caps": {"graph": "a", "feedback": {"table": "next_caps", "blink": false, "delay": "1s",
                                       "columns": {"K": "int", "Cap": "double"}}},
    "granted": {"from": "asks", "steps": [{"natural_join": {"table": "caps", "on": "K"}},
                                          {"where": "isNull(Cap) || X < Cap"}]},
    "log": {"from": "granted", "steps": [{"blink_to_append_only": {}}]},
    "asked": {"from": "asks", "steps": [{"count_by": {"col": "Asked", "by": "K"}}]},
    "seen": {"mirror": "asked", "graph": "b"},
    "next_caps": {"mirror": "granted", "graph": "b", "steps": [
      {"agg_by": {"by": "K", "aggs": [{"sum": "X"}]}},
      {"natural_join": {"table": "seen", "on": "K"}},
      {"update": "Cap = X / Asked + random() / 4"}, {"sort": "Cap"}]})json");
  const Outcome expected(file, {.threads = 2, .seed = 5});
  CHECK(expected.records.size() > 100);
  CHECK(expected.tables != Outcome(file, {.seed = 6}).tables);
  for (std::uint64_t order = 0; order < 200; ++order) {
    CAPTURE(order);
    expected.require_same(Outcome(file, {.seed = 5, .scheduler_seed = order}));
  }
}

TEST_CASE("the market is the same on any number of threads") {
  // By then two cycles of the slowest graph have had their effect.
  const Instant until = parse_instant("2024-01-02T14:30:11Z");
  const Outcome expected(market, {.scheduler_seed = 1}, until);
  CHECK(expected.records.size() > 10'000);
  for (const std::size_t threads : {1U, 2U, 8U}) {
    CAPTURE(threads);
    expected.require_same(Outcome(market, {.threads = threads}, until));
  }
}

TEST_CASE("the examples' loops hold positions and temperatures in bounds") {
  Query trading(market);
  drive(trading, {});
  CHECK(trading.table("fills").size() > 500);
  CHECK(trading.table("report").where("abs(Position) <= 10").size() == 2);
  CHECK(trading.table("fills").where("Filled - Sent != 3000000").size() == 0);

  Query house(heating, {.params = {{"target", "18"}}});
  drive(house, {});
  CHECK(house.table("rooms").where("abs(Degrees - 18) < 1").size() == 3);
}

TEST_CASE_FIXTURE(Scratch, "100 graphs of 100 tables share the same few threads") {
  std::string steps = R"({"update_view": "X = X + 1"})";
  for (int table = 2; table < 100; ++table) {
    steps += R"(, {"reverse": {}})";
  }
  // Each graph mirrors the one before.
  std::string graphs = R"("g0": {})";
  std::string tables =
      R"("t0": {"graph": "g0", "generator": {"rate": 1, "rows": 3, "columns": "X = ii"},
                "steps": [)" +
      steps + "]}";
  for (int graph = 1; graph < 100; ++graph) {
    graphs += fmt::format(R"(, "g{}": {{"cycle": "{}ms"}})", graph, graph);
    tables += fmt::format(R"(, "t{0}": {{"graph": "g{0}", "mirror": "t{1}", "steps": [{2}]}})",
                          graph, graph - 1, steps);
  }
  const QueryOptions options{.runtime = {.threads = 2}};
  std::ptrdiff_t for_three_graphs = 0;
  {
    Query small(market, options);
    drive(small, {.until = parse_instant("2024-01-02T14:30:01Z")});
    for_three_graphs = thread_count();
  }
  Query query(
      write("q.json", fmt::format(R"({{"graphs": {{{}}}, "tables": {{{}}}}})", graphs, tables)),
      options);
  drive(query, {});
  CHECK(thread_count() <= for_three_graphs);
  CHECK(thread_count() <= 8);
  CHECK(query.runtime().live_tables().size() >= 10'000);
  CHECK(query.table("t99").where("X >= 100 && X <= 102").size() == 3);
}

TEST_CASE_FIXTURE(Scratch, "a year at a cycle of 1 ms takes only the cycles of its events") {
  Query query(write("q.json", R"json({
    "graphs": {"a": {"cycle": "1ms"}, "b": {"cycle": "1ms"}},
    "tables": {
      "events": {"graph": "a", "generator": {"rate": 1e-5, "rows": 317}},
      "copy": {"graph": "b", "mirror": "events", "delay": "1h"}}})json"));
  drive(query, {});
  CHECK(query.table("copy").size() == 317);
  for (const UpdateGraph& graph : query.graphs()) {
    CHECK(graph.now() > parse_instant("1971-01-01T00:00:00Z"));
    CHECK(graph.stats().cycles == 317);
  }
}

TEST_CASE_FIXTURE(Queries, "a mirror delivers in the first cycle after the delay") {
  const auto arrivals = [&](const std::string& mirror) {
    return rows(three_rows + R"("t": {"graph": "b", )" + mirror +
                R"json(, "steps": [{"select": ["X", "At = epochSeconds(now())"]}]})json");
  };
  CHECK(arrivals(R"("mirror": "g")") == "0,5\n1,5\n2,5\n");
  CHECK(arrivals(R"("mirror": "g", "delay": "4s")") == "0,5\n1,10\n2,10\n");
  CHECK(arrivals(R"("mirror": {"table": "g", "delay": "3s"})") == "0,5\n1,5\n2,10\n");
}

TEST_CASE_FIXTURE(Queries, "feedback goes round until it rests") {
  CHECK(rows(loop(up_to_three, is_blink)) == "0,0\n1,1\n2,2\n3,3\n");
  CHECK(rows(loop(up_to_three, is_blink + R"(, "delay": "2s")")) == "0,0\n1,3\n2,6\n3,9\n");
  const std::string endless = loop(R"({"update": "N = N + 1"})", is_blink);
  check_fails(1, endless,
              "after 10000 rounds changes still go round the loop through table 'back' in graph");
  CHECK(rows(endless, "--until 1970-01-01T00:00:02Z") == "0,0\n1,1\n2,2\n");
}

TEST_CASE_FIXTURE(Queries, "a fast loop beside a slow mirror is given up on after a bounded run") {
  Query endless(
      write("q.json", R"({"graphs": {"a": {"cycle": "1ms"}, "b": {"cycle": "5s"}}, "tables": {
      "seed": {"graph": "a", "generator": {"rate": 1, "rows": 1, "blink": true}},
      "back": {"graph": "a", "feedback": {"table": "next", "columns": {"Timestamp": "instant"}}},
      "next": {"merge": ["seed", "back"]},
      "slow": {"graph": "b", "mirror": "next"}}})"));
  CHECK_THROWS_WITH_AS(drive(endless, {}), Contains("round the loop through table 'back'"), Error);
  CHECK(endless.graphs()[0].stats().cycles < 1'100'000);
}

TEST_CASE_FIXTURE(Queries, "a window stops with the input, whatever mirrors it") {
  const std::string window = R"("w": {"graph": "a", "generator": {"rate": 1, "rows": 20}, "steps": [
      {"keep_last": {"ts_col": "Timestamp", "duration": "9s"}}, {"count_by": "N"}]}, )";
  CHECK(rows(window + R"("t": {"from": "w"})") == "10\n");
  CHECK(rows(window + R"("t": {"graph": "a", "mirror": "w"})") == "10\n");
  CHECK(rows(window + R"("t": {"graph": "b", "mirror": "w", "delay": "1h"})") == "10\n");
}

TEST_CASE_FIXTURE(Queries, "a run is the same before, at and after the epoch") {
  for (const char* year : {"1962", "1970", "2024"}) {
    CAPTURE(year);
    const auto since_start = [&](const std::string& source) {
      return rows(fmt::format(R"x(
          "g": {{"graph": "a", "steps": [{{"view": "X"}}], "generator": {{"rate": 1, "rows": 2,
                "start_time": "{0}-01-01T00:00:00Z", "columns": "X = ii"}}}},
          "first": {{"new_table": {{"X": [-1]}}}},
          "all": {{"merge": ["first", "g"]}},
          "t": {{{1}, "steps": [{{"update": "At = epochSeconds(now()) - epochSeconds('{0}-01-01T00:00:00Z')"}}]}})x",
                              year, source));
    };
    CHECK(since_start(R"("from": "all")") == "-1,0\n0,0\n1,1\n");
    CHECK(
        since_start(
            R"("graph": "a", "feedback": {"table": "all", "delay": "2s", "columns": {"X": "long"}})") ==
        "-1,3\n0,3\n1,4\n");
  }
}

TEST_CASE_FIXTURE(Queries, "a generator's tables have its name") {
  Query generated(query(three_rows + R"("t": {"from": "g"})"));
  const std::vector<TableStats> tables = generated.runtime().live_tables();
  REQUIRE(tables.size() == 2);
  CHECK(tables[0].name == "g.times");
  CHECK(tables[1].name == "g");
}

TEST_CASE_FIXTURE(Queries, "a feedback learns from its table whether it blinks") {
  CHECK(rows(loop(up_to_three)) == "0,0\n1,1\n2,2\n3,3\n");
  const auto fed_back = [&](const std::string& before, const std::string& after) {
    return three_rows + fmt::format(R"("u": {{"from": "g", "steps": [{}]}}, "t": {{"graph": "b",
        "feedback": {{"table": "u", "columns": {{"X": "long"}}}}, "steps": [{}]}})",
                                    before, after);
  };
  const std::string to_blink = R"({"add_only_to_blink": {}})";
  const std::string needs_blink = R"({"blink_to_append_only": {}})";
  const std::string refuses_blink = R"({"head_pct": 0.5})";
  const std::string misspelt = R"(, {"view": "Y"})";
  CHECK(rows(fed_back(to_blink, needs_blink)) == "0\n1\n2\n");
  CHECK(rows(fed_back("", refuses_blink)) == "0\n1\n");
  CHECK(rows(fed_back("", "")) == "0\n1\n2\n");
  check_fails(2, fed_back("", needs_blink), "it needs a blink table");
  check_fails(2, fed_back(to_blink, needs_blink + misspelt), "table 't', step 2");
  check_fails(2, fed_back("", refuses_blink + misspelt), "table 't', step 2");
}

TEST_CASE_FIXTURE(Queries, "each of many feedbacks learns whether it blinks") {
  constexpr int count = 200;
  std::string tables = three_rows + R"("u": {"from": "g", "steps": [{"add_only_to_blink": {}}]})";
  for (int index = 0; index < count; ++index) {
    tables += fmt::format(
        R"(, "f{}": {{"graph": "b", "feedback": {{"table": "{}", "columns": {{"X": "long"}}}}}})",
        index, index % 2 == 0 ? "u" : "g");
  }
  const Query loaded(query(tables));
  for (int index = 0; index < count; ++index) {
    CHECK(loaded.table(fmt::format("f{}", index)).is_blink() == (index % 2 == 0));
  }
}

TEST_CASE_FIXTURE(Queries, "a very long name is not compared with others for a suggestion") {
  const std::string name(200'000, 'a');
  check_fails(2, fmt::format(R"("{0}": {{"empty_table": 1}}, "t": {{"from": "{0}b"}})", name),
              "ab'; the choices are aa");
}

TEST_CASE_FIXTURE(Queries, "a step is given the parameters that it names, and offered the others") {
  const Params all = {{"low", 1}, {"größe", 2}, {"$a_1", 3}, {"lo", 4}, {"list", 5}};
  CHECK(params_named_in(Json::parse(R"({"list": ["X>low&&größe.x", {"a": "-$a_1"}]})"), all) ==
        Params{{"low", 1}, {"größe", 2}, {"$a_1", 3}});
  CHECK(run(write("q.json", R"({"params": {"least": 1}, "tables": {
          "t": {"empty_table": 1, "steps": [{"where": "i > leest"}]}}})")) ==
        Contains("did you mean 'least'?"));
}

TEST_CASE_FIXTURE(Queries, "a generator follows its rate, the clock and the seed") {
  const std::string endless = R"("t": {"graph": "a", "generator": 2})";
  CHECK(rows(endless, "--from 2024-01-02T00:00:00Z --until 2024-01-02T00:00:01Z") ==
        "2024-01-02T00:00:00Z\n2024-01-02T00:00:00.500Z\n2024-01-02T00:00:01Z\n");
  check_fails(2, endless, "never ends; say when to stop with --until");
  CHECK(std::ranges::count(rows(three_rows + endless), '\n') == 5);
  const std::string random =
      R"("t": {"graph": "a", "generator": {"rate": 2, "rows": 5, "poisson": true}})";
  CHECK(rows(random, "--seed 1") == rows(random, "--seed 1"));
  CHECK(rows(random, "--seed 1") != rows(random, "--seed 2"));
}

TEST_CASE_FIXTURE(Queries, "mistakes with graphs, mirrors, loops and generators") {
  check_fails(2, three_rows + R"("h": {"graph": "b", "time_table": "1s"},
      "t": {"from": "g", "steps": [{"natural_join": {"table": "h", "on": "Timestamp"}}]})",
              "bring one into the other's graph with mirror");
  check_fails(2, three_rows + R"("t": {"mirror": "g"})", "so it needs a 'graph'");
  check_fails(2, three_rows + R"("t": {"mirror": "g", "graph": "b", "delay": "-1s"})",
              "table 't': mirror: the delay is -PT1S");
  check_fails(1, three_rows + R"("t": {"mirror": "g", "graph": "b", "delay": "9s",
                                      "max_backlog": 1})",
              "table 't': 2 delayed rows wait for the mirror");
  check_fails(2, R"("t": {"mirror": "u", "graph": "a"}, "u": {"mirror": "t", "graph": "b"})",
              "t -> u -> t; only a feedback source can close one");
  check_fails(2, loop(R"({"update": "N = N + 0.5"})", is_blink),
              "column 'N' is declared as long, but is double in table 'next'");
  check_fails(2, loop(R"({"last_by": "N"})", is_blink), "table 'next' is not a blink table");
  check_fails(1, loop(R"json({"update": "N = N + 1 + 0 * (5 % (3 - N))"})json", is_blink),
              "q.json:8: table 'next', step 1: at row key");
  check_fails(2, R"("t": {"graph": "a", "generator": {"rate": 0, "rows": 1}})",
              "table 't': the rate is 0");
}

} // namespace
} // namespace tickgraph::testing
