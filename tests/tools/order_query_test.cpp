#include "tests/tools/command.hpp"

namespace tickgraph::testing {

TEST_CASE_FIXTURE(Scratch, "a query file has serial formulas and barriers, and is held to them") {
  const auto run = [&](const std::string& step) {
    return rows_or_error(*this, R"({"tables": {"t": {"new_table": {"X": [1, 2, 3]}, "steps": [)" +
                                    step + "]}}}");
  };
  CHECK(run(R"(
    {"where": {"filters": [{"filter": "X > 1", "serial": true, "declared_barriers": ["first"]},
                           {"filter": "X < 9", "respected_barriers": ["first"]}]}},
    {"update": {"formulas": [{"formula": "A = X + 1", "serial": true, "declared_barriers": ["first"]},
                             {"formula": "B = X + 2", "respected_barriers": ["first"]}]}})") ==
        "X,A,B\n2,3,4\n3,4,5\n");
  CHECK(run(R"({"select": {"formulas": [{"formula": "X", "respected_barriers": ["late"]}]}})")
            .find("respects barrier 'late'") != std::string::npos);
  CHECK(run(R"({"view": {"formulas": [{"formula": "A = X + 1", "serial": true}]}})")
            .find("is serial") != std::string::npos);
}

} // namespace tickgraph::testing
