#include "tests/harness/fixtures.hpp"
#include "tests/harness/steps.hpp"

#include <doctest/doctest.h>

namespace tickgraph::harness {

TEST_CASE("head and tail of every length") {
  const Query table = input({"Name", "Price"});
  for (const std::size_t count : {0, 1, 7, 70, 100'000}) {
    check({table | head(count), table | tail(count)});
  }
}

TEST_CASE("head and tail of a blink table keep values of every width") {
  const Query table =
      input({"BoolCol", "ShortCol", "FloatCol", "StringCol", "VectorCol"}, {ScriptedKind::Blink});
  check({table | head(40), table | tail(40) | head(5)}, {.seeds = 6});
}

TEST_CASE("head and tail of more than a block") {
  const Query table = input("Name", {ScriptedKind::General, ScriptedKind::Blink});
  check({table | head(5000), table | tail(5000)}, {.rows = 10'000, .cycles = 12, .seeds = 4});
}

TEST_CASE("slices from the start, from the end, and between the two") {
  const Query table = input(
      {"Name", "Price"}, {ScriptedKind::General, ScriptedKind::AddOnly, ScriptedKind::AppendOnly});
  check({table | slice(3, 40), table | slice(-30, 0), table | slice(-30, -5),
         table | slice(20, -20), table | slice(-50, 60)});
}

TEST_CASE_FIXTURE(ManualGraph, "a window of no rows is static") {
  const Table rows = graph.input_table({{"X", Type::Long}}).table();
  CHECK_FALSE(rows.head(0).is_ticking());
  CHECK_FALSE(rows.tail(0).is_ticking());
}

} // namespace tickgraph::harness
