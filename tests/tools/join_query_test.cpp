#include "tests/tools/command.hpp"

namespace tickgraph::testing {

TEST_CASE_FIXTURE(Scratch, "a query file joins and filters by other tables") {
  write("trades.csv", "Time,Sym,Size\n"
                      "2024-01-02T00:00:01Z,A,10\n"
                      "2024-01-02T00:00:02Z,B,20\n"
                      "2024-01-02T00:00:03Z,C,30\n"
                      "2024-01-02T00:00:04Z,A,40\n");
  const std::string rows = rows_or_error(*this, R"({"tables": {
    "t": {"from": "trades", "steps": [
      {"where_not_in": {"table": "halted", "cols": "Sym"}},
      {"natural_join": {"table": "trades", "on": "Sym", "joins": "Last = Size", "type": "last_match"}},
      {"full_outer_join": {"table": "desks", "on": "Sym"}},
      {"drop_columns": "Time"}]},
    "trades": {"replay": {"file": "trades.csv", "time": "Time"}},
    "halted": {"new_table": {"Sym": ["C"]}},
    "desks": {"new_table": {"Sym": ["D", "A"], "Desk": [4, 1]}}
  }})");
  CHECK(rows == "Sym,Size,Last,Desk\nA,10,40,1\nB,20,20,\nA,40,40,1\nD,,,4\n");
}

} // namespace tickgraph::testing
