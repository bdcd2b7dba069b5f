#include "tests/harness/fixtures.hpp"
#include "tests/harness/steps.hpp"
#include "tests/harness/values.hpp"

#include <doctest/doctest.h>

namespace tickgraph::harness {

TEST_CASE("sort by each type, in both directions") {
  for (const std::string& column : scalar_columns()) {
    // Rising tells tied rows apart.
    const Query table = input({column, "Rising"});
    check({table | sort(column), table | sort_descending(column)}, {.rows = 60});
  }
}

TEST_CASE("sort by several columns") {
  using enum SortDirection;
  const Query table = input({"Sym", "Bucket", "StringCol", "DoubleCol", "BoolCol", "LongCol"});
  check({
      table | sort({"Sym", "Bucket"}),
      table | sort({"StringCol", "Sym"}, {Descending, Ascending}),
      table | sort({"BoolCol", "DoubleCol", "StringCol"}, {Ascending, Descending, Descending}),
      table | sort_descending({"LongCol", "DoubleCol"}),
  });
}

TEST_CASE("sort by ever-new strings, then again by a key that ties") {
  check({input({"Name", "Sym", "VectorCol"}) | sort_descending("Name") | sort("Sym")},
        {.rows = 300});
}

TEST_CASE("large sorts, wherever the inserts fall") {
  for (const char* column : {"Random", "Rising", "Falling", "HotSpot", "Sym"}) {
    check({input(column, {ScriptedKind::General, ScriptedKind::AppendOnly}) | sort(column)},
          {.rows = 20'000, .cycles = 20, .seeds = 3});
  }
}

TEST_CASE("a large sort by strings and numbers") {
  check({input({"StringCol", "DoubleCol", "Rising"}) | sort({"StringCol", "DoubleCol"})},
        {.rows = 10'000, .cycles = 12, .seeds = 2});
}

TEST_CASE_FIXTURE(ManualGraph, "a shift in a sorted table reaches its groups") {
  const InputTable rows = graph.input_table({{"G", Type::String}, {"X", Type::Long}});
  const Table sorted = rows.table().sort("X");
  const Table ends = sorted.agg_by({agg::first("First = X"), agg::last("Last = X")}, "G");
  rows.add({{"g", 20}, {"g", 30}});
  graph.step();
  rows.add({{"h", 10}});
  graph.step();
  CHECK(text_of(sorted) == "h 10, g 20, g 30");
  CHECK(text_of(ends) == "g 20 30, h 10 10");
}

} // namespace tickgraph::harness
