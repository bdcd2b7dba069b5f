#include "tests/tools/command.hpp"

#include <algorithm>

namespace tickgraph::testing {
namespace {

using doctest::Contains;

struct Outcome {
  int status;
  doctest::String out;
  doctest::String errors;
};

/// A folder with trades.csv, in which to run the command.
struct Workplace : Scratch {
  Workplace() {
    write("trades.csv", "Time,Sym,Price\n"
                        "2024-01-02T00:00:01Z,A,10\n"
                        "2024-01-02T00:00:02Z,B,20\n"
                        "2024-01-02T00:00:03Z,A,30\n");
  }

  [[nodiscard]] Outcome command(const std::string& arguments,
                                const std::string& prefix = "") const {
    const Scratch streams;
    const int status = run_command(*this,
                                   arguments + " >'" + (streams / "out").string() + "' 2>'" +
                                       (streams / "errors").string() + "'",
                                   prefix);
    return {status, streams.read("out").c_str(), streams.read("errors").c_str()};
  }

  /// What `--write` stores of the table "t".
  [[nodiscard]] std::string result(const std::string& query, const std::string& more = "") const {
    write("q.json", query);
    const Outcome outcome = command("run q.json --write t=t.csv " + more);
    CHECK(outcome.errors == "");
    CHECK(outcome.status == 0);
    return read("t.csv");
  }

  /// The run must give one message, and print and change nothing.
  void check_fails(int status, const std::string& query, const std::string& more,
                   const char* message) const {
    INFO(query.substr(0, 200), " ", more);
    write("q.json", query);
    write("old.csv", "old");
    write("old.jsonl", "old");
    const auto before = names();
    const Outcome outcome =
        command("run q.json --print t --write t=old.csv --trace old.jsonl " + more);
    CHECK(outcome.status == status);
    CHECK(outcome.errors == Contains(message));
    CHECK(std::string(outcome.errors.c_str()).rfind("tickgraph: ") == 0);
    CHECK(outcome.out == "");
    CHECK(read("old.csv") + read("old.jsonl") == "oldold");
    CHECK(names() == before);
  }
};

std::string tables(const std::string& members) { return R"({"tables": {)" + members + "}}"; }

const std::string replayed = R"("t": {"replay": {"file": "trades.csv", "time": "Time"}})";
const std::string sums = R"({ // Tables come in any order.
  "params": {"least": 0, "skip": "007"},
  "tables": {
    "t": {"from": "trades", "steps": [
      {"where": ["Price > least", "Sym != skip"]},
      {"agg_by": {"by": "Sym", "aggs": [{"sum": "Price"}, {"count": "N"}]}}]},
    "trades": {"replay": {"file": "trades.csv", "time": "Time"}}
  }})";

TEST_CASE_FIXTURE(Workplace, "run prints the tables that nothing reads") {
  write("q.json", sums);
  CHECK(command("run q.json").out == "t\n"
                                     "Sym     Price     N\n"
                                     "string   long  long\n"
                                     "------  -----  ----\n"
                                     "A          40     2\n"
                                     "B          20     1\n"
                                     "(2 rows)\n");
  CHECK(command("run --print trades --rows 2 q.json").out == Contains("...\n"));
  const Outcome timed = command("run q.json --timing --trace trace.jsonl");
  CHECK(timed.out == Contains("Graph main: 3 cycles"));
  CHECK(timed.out == Contains("agg_by"));
  CHECK(read("trace.jsonl").find("\"cycle\"") != std::string::npos);
}

TEST_CASE_FIXTURE(Workplace, "parameters, settings and the clock come from the command line") {
  CHECK(result(sums, "--param least=10.5 --param skip=B") == "Sym,Price,N\nA,30,1\n");
  CHECK(result(sums, "--until 2024-01-02T00:00:02Z --threads 1") ==
        "Sym,Price,N\nA,10,1\nB,20,1\n");
  CHECK(result(sums, "--set QueryTable.disableParallelWhere=true").ends_with("B,20,1\n"));
  const std::string random =
      tables(R"q("t": {"empty_table": 3, "steps": [{"update": "X = random()"}]})q");
  CHECK(result(random, "--seed 1") == result(random, "--seed 1"));
  CHECK(result(random, "--seed 1") != result(random, "--seed 2"));
}

TEST_CASE_FIXTURE(Workplace,
                  "a static table's clock starts with the replays, wherever it is listed") {
  CHECK(result(tables(R"json("t": {"empty_table": 1, "steps": [{"update": "Now = now()"}]},
      "z": {"replay": {"file": "trades.csv", "time": "Time"}})json")) ==
        "Now\n2024-01-02T00:00:01Z\n");
}

TEST_CASE_FIXTURE(Workplace, "each kind of source") {
  CHECK(result(tables(R"("t": {"new_table": {"A": [1, 2.5], "B": ["x", null],
                               "D": {"type": "date", "values": ["2024-01-02", null]}}})")) ==
        "A,B,D\n1.0,x,2024-01-02\n2.5,,\n");
  CHECK(result(tables(R"("t": {"new_table": {"C": {"type": "char", "values": ["é"]}}})")) ==
        "C\né\n");
  CHECK(result(tables(R"("t": {"time_table": "1s"})"),
               "--from 2024-01-02T00:00:00Z --until 2024-01-02T00:00:01Z") ==
        "Timestamp\n2024-01-02T00:00:00Z\n2024-01-02T00:00:01Z\n");
  write("late.csv", "At;X\n2000;1,5\n1000;2\n");
  CHECK(result(tables(R"("t": {"read": {"file": "late.csv", "types": {"At": "double"}}})")) ==
        "At,X\n2000.0,1.5\n1000.0,2.0\n");
  CHECK(result(tables(R"("t": {"replay": {"file": "late.csv", "time": "At", "unit": "ms",
                               "sort": true, "blink": true}, "steps": [{"tail": 1}]})")) ==
        "At,X\n1970-01-01T00:00:02Z,1.5\n");
}

TEST_CASE_FIXTURE(Workplace, "paths are relative to the query file") {
  std::filesystem::create_directory(*this / "sub");
  write("sub/q.json", tables(R"("t": {"read": "../trades.csv"})"));
  CHECK(command("run sub/q.json --write t=a.parquet").status == 0);
  CHECK(result(tables(R"("t": {"read": "a.parquet"})")) == read("trades.csv"));
}

TEST_CASE_FIXTURE(Workplace,
                  "a directory is read on demand, and check says what its filters can use") {
  create_directories(*this / "days/Day=1");
  write("q.json", tables(R"("t": {"read": "trades.csv"})"));
  REQUIRE(command("run q.json --write t=days/Day=1/a.parquet").status == 0);
  const std::string query = tables(R"("t": {"read": {"file": "days/", "cache_bytes": 0}, "steps": [
      {"where": ["Day == 1", "Sym != `B`", "Price > Day", {"filter": "Price > 10", "serial": true}]},
      {"view": ["Day", "Price"]}]})");
  CHECK(result(query) == "Day,Price\n1,30\n");
  CHECK(command("check q.json").out == Contains("  filter \"Day == 1\": partition\n"
                                                "  filter \"Sym != `B`\": statistics, dictionary\n"
                                                "  filter \"Price > Day\": tests every row\n"
                                                "  filter \"Price > 10\": serial"));
  const std::string before = read("days/Day=1/a.parquet");
  CHECK(command("run q.json --write t=days/Day=1/a.parquet").errors ==
        Contains("which the query reads"));
  CHECK(read("days/Day=1/a.parquet") == before);
}

TEST_CASE_FIXTURE(Workplace, "check and settings") {
  write("q.json", sums);
  CHECK(command("check q.json").out ==
        Contains("t (ticking, graph main): from trades, where, agg_by\n  string    Sym\n"));
  CHECK(command("settings").out == Contains("QueryTable.disableParallelWhere = false\n"));
  CHECK(command("run --help").out == Contains("--until"));
  CHECK(command("check none.json").errors == "tickgraph: none.json: No such file or directory\n");
  CHECK(command("").status == 2);
}

TEST_CASE_FIXTURE(Workplace, "a bad query is one message with its place") {
  const auto refused = [&](const std::string& query, const char* message) {
    check_fails(2, query, "", message);
  };
  const auto step = [](const std::string& json) {
    return tables(R"("t": {"read": "trades.csv", "steps": [{"head": 5},)" + ("\n" + json) + "]}");
  };
  refused("{\n\"tables\": {,}}", "q.json:2: bad JSON: unexpected ','");
  refused("", "q.json:1: bad JSON");
  refused(std::string(100'000, '['), "nested more than 64 deep");
  refused("[1]", "expected an object, not an array");
  refused(R"({"tabels": {}})", "q.json:1: unknown key 'tabels'; did you mean 'tables'?");
  refused(tables(replayed + ",\n" + replayed), "q.json:2: the key 't' appears twice");
  refused(tables(R"("t": {"from": "u"}, "u": {"from": "t"})"), "loop: t -> u -> t");
  refused(tables(R"("t": {"from": "x"})"), "table 't': unknown table 'x'");
  refused(tables(R"("t": {"steps": []})"), "table 't': it has no source");
  refused(tables(R"("t": {"read": "a.csv", "from": "t"})"), "two sources");
  refused(tables(R"("t": {"read": "none.csv"})"), "q.json:1: table 't': none.csv: No such file");
  refused(tables(R"("t": {"read": {"fiel": "trades.csv"}})"), "did you mean 'file'?");
  refused(tables(R"("t": {"replay": "trades.csv"})"), "'time' is missing from 'replay'");
  refused(tables(R"("t": {"empty_table": "3"})"), R"('size' must be a whole number, not "3")");
  refused(tables(R"("t": {"time_table": "1s"})"), "--until");
  refused(tables(R"("t": {"time_table": "1s", "graph": "mian"})"), "did you mean 'main'?");
  refused(step(R"({"where": "Prise > 0"})"), "q.json:2: table 't', step 2: ");
  refused(step(R"({"where": "Sym > 0"})"), "q.json:2: table 't', step 2: ");
  refused(step(R"({"wher": "Price > 0"})"), "did you mean 'where'?");
  refused(step(R"("last_by")"), "step 2 must be an object with one key");
  refused(R"({"settings": {"Nope": 1}, "tables": {"t": {"empty_table": 1}}})", "q.json:1: unknown");
  refused(tables(R"("t": {"read": "\u001b[2J.csv"})"), R"(\x1b[2J.csv)");
}

TEST_CASE_FIXTURE(Workplace, "a file that cannot grow fails the run and leaves nothing") {
  write("q.json", tables(R"("t": {"empty_table": 100000, "steps": [{"update": "X = ii"}]})"));
  const auto before = names();
  for (const std::string output : {"--write t=t.csv", "--write t=t.parquet", "--log t=t.jsonl"}) {
    const Outcome outcome = command("run q.json " + output, "ulimit -f 20 && ");
    CHECK(outcome.status == 1);
    CHECK(outcome.errors == Contains("File too large"));
    CHECK(names() == before);
  }
}

TEST_CASE_FIXTURE(Workplace, "a full disk leaves a live run's logs whole, or the old ones") {
  std::string rows = "X\n";
  for (std::int64_t row = 0; row < 100'000; ++row) {
    rows += std::to_string(row * row * 7919 % 1'000'003) + "\n";
  }
  write("in.csv", rows);
  write("q.json", tables(R"("t": {"stream": {"file": "in.csv", "columns": {"X": "long"}}})"));
  for (const std::string log : {"t.parquet", "t.csv", "t.csv.gz"}) {
    write(log, "old");
    const Outcome outcome = command("run q.json --log t=" + log, "ulimit -f 50 && ");
    const std::string errors = outcome.errors.c_str();
    CHECK(outcome.status == 1);
    CHECK(outcome.errors == Contains("File too large"));
    CHECK(std::ranges::count(errors, '\n') == 1);
  }
  CHECK(read("t.parquet") == "old");
  CHECK(read("t.csv") == "CycleTime,ChangeKind,X\n");
}

TEST_CASE_FIXTURE(Workplace, "the limits on memory, tables and lines") {
  check_fails(1, tables(R"("t": {"empty_table": 1000000, "steps": [{"update": "X = ii"}]})"),
              "--memory-limit 1000000", "memory_limit of 1000000");
  std::string many = R"("t": {"empty_table": 1})";
  for (int table = 0; table < 100'000; ++table) {
    many += ", \"t" + std::to_string(table) + "\": 0";
  }
  check_fails(2, tables(many), "", "100001 tables, and the limit is 100000");

  const std::string objects = tables(R"("t": {"read": "lines.jsonl"})");
  write("lines.jsonl", R"({"A":")" + std::string(2'000'000, 'x') + "\"}\n");
  CHECK(result(objects).size() == 2'000'003);
  write("lines.jsonl", R"({"A":")" + std::string(65 << 20, 'x') + "\"}\n");
  check_fails(2, objects, "", "line 1: the row is longer than 64 MiB");

  const std::string stream = tables(R"("t": {"stream": {"columns": {"A": "string"}}})");
  const std::string long_lines =
      "A\n" + std::string(500'000, 'x') + "\n" + std::string(500'000, 'y');
  write("lines.csv", long_lines);
  CHECK((result(stream, "< lines.csv") == long_lines + "\n"));
  write("lines.csv", "A\n" + std::string(65 << 20, 'x') + "\n");
  CHECK(command("run q.json < lines.csv").errors ==
        Contains("line 2: the row is longer than 64 MiB"));
}

TEST_CASE_FIXTURE(Workplace, "a file as a spreadsheet saves it is read, shown and stored safely") {
  write("saved.txt",
        "\ufeffTitle\r\n\r\n Trade Price ;Zip;Note\r\n1,5;007;=1+1\r\nNA;12;\x1b[2J\r\n");
  const std::string query = tables(
      R"("t": {"read": "saved.txt", "steps": [{"update": "Trade_Price = Trade_Price * 2"}]})");
  const std::string stored = "Trade_Price,Zip,Note\n3.0,\"007\",'=1+1\n,\"12\",\x1b[2J\n";
  CHECK(result(query) == stored);
  CHECK(command("run q.json").out == Contains(R"(\x1b[2J)"));
  CHECK(result(query, "--bare-text").find(",=1+1\n") != std::string::npos);
  write("stored.csv", stored);
  CHECK(result(tables(R"("t": {"read": "stored.csv"})")) == stored);
}

TEST_CASE_FIXTURE(Workplace, "bad usage is refused before anything runs") {
  check_fails(2, sums, "--print trade", "did you mean 'trades'?");
  check_fails(2, sums, "--write trades=no/a.csv", "cannot write no/a.csv");
  check_fails(2, sums, "--write trades=a.xlsx", "unknown format");
  check_fails(2, sums, "--write trades=./old.csv", "would be written twice");
  check_fails(2, sums, "--write t=trades.csv", "is an input of the query");
  check_fails(2, sums, "--write a.csv", "TABLE=FILE");
  check_fails(2, sums, "--param lest=1", "did you mean 'least'?");
  check_fails(2, sums, "--param least=x", "parameter 'least': 'x' is not a number");
  check_fails(2, sums, "--threads -1", "--threads: '-1' is not a whole number");
  check_fails(2, sums, "--until noon", "--until: 'noon' is not an instant");
  check_fails(2, sums, "--nope", "--nope");
  check_fails(2, tables(R"("t": {"time_table": "1s"})"), "--until 2024-01-02T00:00:00Z", "--from");
}

TEST_CASE_FIXTURE(Workplace, "any table that fails in a cycle fails the run") {
  const auto beside = [](const std::string& operation) {
    return tables(replayed + R"(, "u": {"from": "t", "steps": [{")" + operation +
                  R"q(": "X = 1 % (Price - 30)"}]})q");
  };
  check_fails(1, beside("update"), "", "q.json:1: table 'u', step 1: ");
  check_fails(1, beside("update_view"), "--write u=u.csv", "q.json: table 'u': ");
  write("trades.csv", read("trades.csv") + "2024-01-02T00:00:00Z,A,1\n");
  check_fails(2, tables(replayed), "", "q.json:1: table 't': trades.csv: row 4");
}

TEST_CASE_FIXTURE(Workplace, "the demo and the query that makes its data run") {
  const std::string demo = "'" + std::filesystem::absolute("examples/demo/").string() + "'";
  const Outcome outcome = command("run " + demo + "trades.json --timing");
  CHECK(outcome.status == 0);
  for (const char* part : {"(10 rows)\n\nlatest\n", "(5 rows)\n\ntop_block_buys\n", "Graph main"}) {
    CHECK(outcome.out == Contains(part));
  }
  CHECK(command("run " + demo + "make_trades.json --write trades=made.csv").status == 0);
  CHECK(std::ranges::count(read("made.csv"), '\n') == 4001);
}

} // namespace
} // namespace tickgraph::testing
