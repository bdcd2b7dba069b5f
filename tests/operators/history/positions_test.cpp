#include "tests/harness/position_steps.hpp"
#include "tests/operators/history/script.hpp"

#include <cmath>

namespace tickgraph::harness {
namespace {

using enum ErrorKind;

} // namespace

TEST_CASE("reverse and flatten of every kind of table") {
  const Query table = input({"Name", "Price"});
  check({table | reverse(), table | flatten()});
}

TEST_CASE("reverse and flatten among operations that shift and filter") {
  const Query table = input({"Sym", "Qty", "Random"});
  const Step positive = where("Random > 300000",
                              [](const RowView& row) { return row["Random"].as_long() > 300'000; });
  check({table | reverse() | reverse(), table | positive | reverse() | flatten() | sort("Qty"),
         table | sort("Random") | flatten() | reverse() | agg_by({{"first", "Qty"}}, "Sym")});
}

TEST_CASE("reverse and flatten of more than a block") {
  const Query table = input("Qty");
  check({table | reverse(), table | flatten()}, {.rows = 9000, .cycles = 8, .seeds = 4});
}

TEST_CASE_FIXTURE(ManualGraph, "a reversed table moves its rows only when it outgrows its keys") {
  const InputTable input = graph.input_table({{"X", Type::Long}});
  const Table reversed = input.table().reverse();
  int shifts = 0;
  const Listener listener = reversed.listen([&](const Update& update) {
    shifts += static_cast<int>(update.shifts().size());
    CHECK(update.removed().size() == 0);
  });
  for (std::int64_t cycle = 0; cycle < 100; ++cycle) {
    input.add(Batch({Column("X", std::vector(3000, cycle))}));
    graph.step();
  }
  CHECK(shifts == 1);
  CHECK(text_of(reversed.slice(2999, 3001)) == "99, 98");
}

TEST_CASE("slices by fractions of the size") {
  const Query table = input({"Name", "Price"}, lasting_kinds);
  std::vector<Query> queries;
  for (const double pct : {0.0, 0.3, 1.0}) {
    queries.insert(queries.end(),
                   {table | head_pct(pct), table | tail_pct(pct), table | slice_pct(pct / 2, pct)});
  }
  check(queries, {.seeds = 6});
}

TEST_CASE_FIXTURE(ManualGraph, "a fraction must be from 0 to 1, and of a table that lasts") {
  const Table rows = runtime.empty_table(3);
  check_error(InvalidArgument, "pct is 50", [&] { (void)rows.head_pct(50); });
  check_error(InvalidArgument, "pct is -0.1", [&] { (void)rows.tail_pct(-0.1); });
  check_error(InvalidArgument, "nan", [&] { (void)rows.tail_pct(std::nan("")); });
  check_error(InvalidArgument, "after end_pct", [&] { (void)rows.slice_pct(0.6, 0.5); });
  check_error(InvalidArgument, "blink",
              [&] { (void)graph.publisher({{"X", Type::Long}}).table().head_pct(0.5); });
}

} // namespace tickgraph::harness
