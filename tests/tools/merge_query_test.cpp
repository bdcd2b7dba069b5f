#include "tests/tools/command.hpp"

namespace tickgraph::testing {
namespace {

using doctest::Contains;

/// A folder with the trades of two venues, which are the static tables "a" and "b".
struct Venues : Scratch {
  Venues() {
    write("a.csv", "Time,Sym,Size\n1,A,10\n3,B,30\n3,A,31\n");
    write("b.csv", "Size,Sym,Time\n20,B,2\n32,B,3\n");
  }

  /// What the command writes of the table `t`, or else its message.
  [[nodiscard]] doctest::String outcome(const std::string& t, const std::string& more = "") const {
    return rows_or_error(*this, R"({"tables": {"a": {"read": "a.csv"}, "b": {"read": "b.csv"}, )" +
                                    more + R"("t": )" + t + "}}")
        .c_str();
  }
};

} // namespace

TEST_CASE_FIXTURE(Venues, "a file with no rows does not stop a replay of epoch numbers") {
  write("quiet.csv", "Time,Sym,Size\n");
  CHECK(outcome(R"({"replay": {"file": ["quiet.csv", "a.csv"], "time": "Time", "unit": "s"},
                    "steps": [{"view": "Size"}]})") == "Size\n10\n30\n31\n");
  CHECK(outcome(R"({"replay": {"file": "a.csv", "time": "Sym", "unit": "s"}})") ==
        Contains("is for epoch numbers"));
}

TEST_CASE_FIXTURE(Venues, "a merge is a source or a step") {
  const char* stacked = "Time,Sym,Size\n1,A,10\n3,B,30\n3,A,31\n2,B,20\n3,B,32\n";
  CHECK(outcome(R"({"merge": ["a", "b"]})") == stacked);
  CHECK(outcome(R"({"from": "a", "steps": [{"merge": "b"}]})") == stacked);
  const char* sorted = "Time,Sym,Size\n1,A,10\n2,B,20\n3,B,30\n3,A,31\n3,B,32\n";
  CHECK(outcome(R"({"merge_sorted": {"tables": ["a", "b"], "order_by": "Time"}})") == sorted);
  CHECK(outcome(R"({"merge_sorted": {"order_by": "Time", "tables": ["a", "b"]}})") == sorted);
  CHECK(outcome(
            R"({"from": "a", "steps": [{"merge_sorted": {"tables": "b", "order_by": "Time"}}]})") ==
        sorted);
}

TEST_CASE_FIXTURE(Venues, "mistakes in a merge name the table") {
  CHECK(outcome(R"({"merge_sorted": {"tables": ["b", "a"], "order_by": "Sym"}})") ==
        Contains(R"(table 'a' (input 2 of 2) is not sorted by 'Sym': row 3 has Sym = "A")"));
  CHECK(outcome(R"({"merge": ["a", "c"]})") == Contains("'c'"));
  CHECK(outcome(R"({"merge": []})") == Contains("takes a list of the names of tables"));
  CHECK(outcome(R"({"read": ["a.csv", "b.csv"]})") == Contains("read takes one file"));
  CHECK(outcome(R"({"replay": {"file": [], "time": "Time"}})") == Contains("lists no file"));
}

TEST_CASE_FIXTURE(Venues, "a replay of two files is joined as-of to a third") {
  write("quotes.csv", "Time,Sym,Bid\n1,B,5\n3,B,6\n3,A,7\n4,A,8\n");
  CHECK(outcome(R"({"replay": {"file": ["a.csv", "b.csv"], "time": "Time", "unit": "s"}, "steps": [
                      {"aj": {"table": "quotes", "on": ["Sym", "Time"]}},
                      {"raj": {"table": "quotes", "on": ["Sym", "Time < Time"], "joins": "Next = Bid"}},
                      {"drop_columns": "Time"}]})",
                R"("quotes": {"replay": {"file": "quotes.csv", "time": "Time", "unit": "s"}}, )") ==
        "Sym,Size,Bid,Next\nA,10,,7\nB,20,5,6\nB,30,6,\nA,31,7,8\nB,32,6,\n");
}

} // namespace tickgraph::testing
