#include "tests/harness/fixtures.hpp"
#include "tests/harness/steps.hpp"
#include "tests/harness/validator.hpp"
#include "tests/harness/values.hpp"

#include <doctest/doctest.h>

#include <algorithm>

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

TEST_CASE_FIXTURE(ManualGraph,
                  "steady inserts at one spot use up the keys between its neighbours") {
  const Schema schema = schema_of({"HotSpot"});
  const InputTable source = graph.input_table(schema);
  Validator sorted(source.table().sort("HotSpot"));
  RowMaker maker(schema, 0);
  std::vector<Row> rows(1500);
  for (int cycle = 0; cycle < 40; ++cycle) {
    std::ranges::generate(rows, [&] { return maker.row(); });
    source.add(rows);
    graph.step();
  }
  const Frame all = read(source.table().snapshot());
  CHECK_NOTHROW(require_equal("sorted", sorted.verify(), sort("HotSpot").recompute({&all})));
}

TEST_CASE_FIXTURE(ManualGraph, "a large sorted table may thin out to a few rows") {
  const Schema schema = schema_of({"Random"});
  const InputTable source = graph.input_table(schema, "Random");
  Validator sorted(source.table().sort("Random"));
  RowMaker maker(schema, 0);
  std::vector<Row> rows(20'000);
  std::ranges::generate(rows, [&] { return maker.row(); });
  source.add(rows);
  while (!rows.empty()) {
    graph.step();
    const Frame all = read(source.table().snapshot());
    CHECK_NOTHROW(require_equal("sorted", sorted.verify(), sort("Random").recompute({&all})));
    source.remove(std::vector(rows.begin() + std::ssize(rows) / 2, rows.end()));
    source.add({maker.row()});
    rows.resize(rows.size() / 2);
  }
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
