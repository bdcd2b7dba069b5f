#include "tests/runtime/fixture.hpp"

#include <nlohmann/json.hpp>
#include <unistd.h>

#include <fstream>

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

} // namespace

TEST_CASE_FIXTURE(Traced, "a trace has the tables, the cycles, and the nodes that ran") {
  {
    Trades fixture({.trace_file = file});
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
  Runtime runtime({.trace_file = file, .scheduler_seed = 1});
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

TEST_CASE("a trace that cannot be written is an error") {
  check_error(ErrorKind::Output, "No space left",
              [] { const Runtime runtime({.trace_file = "/dev/full"}); });
}

} // namespace tickgraph::harness
