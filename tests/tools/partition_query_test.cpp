#include "tests/tools/command.hpp"

namespace tickgraph::testing {
namespace {

/// A folder with a query whose table "t" takes some steps from the trades.
struct PartitionQuery : Scratch {
  /// The exit status, and then all that the command printed.
  std::string run(const std::string& steps, const std::string& command = "run q.json --print t") {
    write("trades.csv", "Time,Desk,Sym,Size\n"
                        "2024-01-02T00:00:01Z,fx,A,10\n"
                        "2024-01-02T00:00:02Z,rates,B,20\n"
                        "2024-01-02T00:00:03Z,fx,C,30\n"
                        "2024-01-02T00:00:04Z,fx,A,40\n");
    write("q.json", R"({"params": {"least": 15}, "tables": {"t": {"from": "trades", "steps": [)" +
                        steps + R"(]},
      "trades": {"replay": {"file": "trades.csv", "time": "Time"}},
      "by_desk": {"from": "trades", "steps": [{"partition_by": "Desk"}]},
      "lots": {"new_table": {"Sym": ["A", "B", "C"], "Lot": [2, 3, 4], "Up": [null, "A", "B"]}}}})");
    const int status = run_command(*this, command + " >out 2>&1");
    return std::to_string(status) + " " + read("out");
  }

  std::string written(const std::string& steps) {
    CHECK(run(steps, "run q.json --write t=t.csv") == "0 ");
    return read("t.csv");
  }

  void check_says(const std::string& steps, char status, const char* words) {
    const std::string said = run(steps);
    CHECK(said[0] == status);
    CHECK(doctest::String(said.c_str()) == doctest::Contains(words));
  }
};

const std::string by_desk = R"({"partition_by": {"by": "Desk", "drop_keys": true}}, )";
const std::string rollup_of = R"({"rollup": {"by": ["Desk", "Sym"], "aggs": {"sum": "Size"})";

} // namespace

TEST_CASE_FIXTURE(PartitionQuery, "a query file partitions, transforms and merges") {
  const std::string transform = R"({"transform": [{"where": "Size > least"},
      {"natural_join": {"table": "lots", "on": "Sym"}}, {"view": ["Nth = ii", "X = Size * Lot"]}]})";
  CHECK(written(by_desk + transform + R"(, {"merge": {}})") == "Nth,X\n0,120\n1,80\n0,60\n");
  CHECK(written(by_desk + transform) == "Desk,Nth,X\nfx,0,120\nfx,1,80\nrates,0,60\n");
  check_says(by_desk + transform, '0', "rates      0    60\n(3 rows)");
  CHECK(run(by_desk + transform, "check q.json")
            .find("t (ticking, graph main, partitioned by Desk): from trades, partition_by, "
                  "transform\n  string    Desk\n  long      Nth\n") != std::string::npos);
}

TEST_CASE_FIXTURE(PartitionQuery, "the filters of a transform show in check and in the trace") {
  const std::string transform = R"({"transform": [{"sort": "Size"}, {"where": "Size > 15"}]})";
  CHECK(run(by_desk + transform, "check q.json").find(R"(filter "Size > 15": )") !=
        std::string::npos);
  write("many.json", R"({"tables": {"t": {"empty_table": 2000, "steps": [
      {"select": ["Desk = ii % 2", "Size = ii"]}, {"partition_by": "Desk"}, )" +
                         transform + "]}}}");
  CHECK(run("", "run many.json --trace trace.jsonl")[0] == '0');
  CHECK(read("trace.jsonl").find(R"("rows_in":1000,"rows_out":992,)") != std::string::npos);
}

TEST_CASE_FIXTURE(PartitionQuery, "a query file expands rollups and trees") {
  const std::string heading = "__DEPTH__,__EXPANDED__,Desk,Sym,Size\n";
  CHECK(written(rollup_of + R"(, "expand": 0}})") == heading + "0,false,,,100\n");
  CHECK(written(rollup_of + R"(, "expand": ["rates"]}})") ==
        heading + "0,true,,,100\n1,false,fx,,80\n1,true,rates,,20\n2,,rates,B,20\n");
  check_says(rollup_of + "}}", '0', "\n  - fx        80\n    . A       50\n");
  check_says(R"({"rollup": {"by": ["Time", "Sym"], "aggs": {"count_where": {"col": "N",
      "filters": "Size > least"}},
      "expand": {"depth": 1, "nodes": [["2024-01-02T00:00:02Z"]]}}})",
             '0', "\n    . B ");
  check_says(R"({"last_by": "Sym"}, {"natural_join": {"table": "lots", "on": "Sym"}},
      {"view": ["Sym", "Up"]}, {"tree": {"id_col": "Sym", "parent_col": "Up", "expand": 1}})",
             '0', "\n- A     null\n  + B   A\n(2 rows)");
}

TEST_CASE_FIXTURE(PartitionQuery, "a step that cannot follow is refused with its place") {
  check_says(by_desk + R"({"where": "Size > 0"})", '2',
             "q.json:1: table 't', step 2: where cannot follow a partitioned table");
  check_says(rollup_of + R"(}}, {"head": 1})", '2',
             "step 2: head cannot follow a tree or a rollup");
  check_says(R"({"transform": []})", '2', "partition_by must come before it");
  check_says(R"({"merge": {}})", '2', "partition_by must come before it");
  check_says(by_desk + R"({"transform": {"head": 1}})", '2', "an array");
  check_says(by_desk + "{\"transform\": [{\"head\": 1},\n{\"sort\": \"Sise\"}]}", '2',
             "q.json:2: table 't', step 2: transform, step 2: sort: ");
  check_says(by_desk + R"({"transform": [{"partition_by": "Sym"}]})", '2', "gives no plain table");
  check_says(by_desk + R"({"transform": [{"where_in": {"filter_table": "t", "cols": "Sym"}}]})",
             '2', "loop: t -> t");
  check_says(R"({"natural_join": {"table": "by_desk", "on": "Sym"}})", '2',
             "table 'by_desk' is partitioned");
  check_says(rollup_of + R"(, "expand": -1}})", '2', "cannot be negative");
  check_says(rollup_of + R"(, "expand": "fx"}})", '2', "'expand' takes");
  check_says(rollup_of + R"(, "expand": [[1]]}})", '2', "column 'Desk'");
  check_says(R"({"tree": {"id_col": "Sym", "parent_col": "Desk"}})", '1',
             "table 't', step 1: several rows have the id 'A'");
}

} // namespace tickgraph::testing
