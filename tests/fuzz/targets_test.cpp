#include "tests/connectors/scratch.hpp"
#include "tests/fuzz/targets.hpp"

namespace tickgraph::fuzz {
namespace {

using doctest::Contains;
using testing::Scratch;

doctest::String outcome(const Target& target, const std::string& input) {
  try {
    return target(input).c_str();
  } catch (const Error& error) {
    return error.what();
  }
}

} // namespace

TEST_CASE("the formula target runs columns and filters") {
  const Target target = formula_target();
  CHECK(outcome(target, "I + 1") == "8, -6, 1, null");
  CHECK(outcome(target, "I_[ii - 1]") == "null, 7, -7, 0");
  CHECK(outcome(target, "I > limit") == "keeps 1; true, false, false, false");
  CHECK(outcome(target, "S in names") == "keeps 2; ");
  CHECK(outcome(target, "I +") == Contains("expected a value"));
}

TEST_CASE_FIXTURE(Scratch, "the query target reads its own files, and no others") {
  const Target target = query_target(*this / "");
  const auto check = [&](const std::string& source) {
    return outcome(target, R"({"tables": {"t": {)" + source + "}}}");
  };
  CHECK(check(R"("read": "trades.csv")") == Contains("t (static): read"));
  CHECK(check(R"("read": {"file": "trades.parquet"})") == Contains("double    Price"));
  CHECK(check(R"("replay": {"file": ["trades.jsonl"], "time": "Time"})") == Contains("graph main"));
  CHECK(check(R"("from": "u")") == Contains("unknown table 'u'"));

  write("other.csv", "X\n1\n");
  for (const char* source :
       {R"("read": "other.csv")", R"("read": ["other.csv"])", R"("read": {"file": "other.csv"})",
        R"("replay": {"file": ["trades.csv", "other.csv"], "time": "Time"})",
        R"("stream": {"columns": {"X": "long"}})",
        R"("stream": {"file": "-", "columns": {"X": "long"}})", R"("empty_table": 1000000)"}) {
    CHECK(check(source) == "");
  }
}

TEST_CASE_FIXTURE(Scratch, "the trace target reports on a trace") {
  const Target target = trace_target(*this / "");
  CHECK(outcome(target,
                R"({"event":"start","version":1})"
                "\n"
                R"({"event":"cycle","graph":"<g>","step":1,"time":"2024-01-02T00:00Z",)"
                R"("start_ns":0,"late_ns":0,"duration_ns":9,"target_ns":5,"queued_rows":0})") ==
        Contains("Graph <g>: 1 cycles"));
  CHECK(outcome(target, "{}") == Contains("this is no trace"));
}

} // namespace tickgraph::fuzz
