#include "tests/harness/steps.hpp"

#include <doctest/doctest.h>

namespace tickgraph::harness {
namespace {

Query trades() { return input({"Sym", "Name", "Qty", "Price"}); }

Twin negated() {
  return {"Qty = 1 - Qty", Type::Long, [](const RowView& row) {
            return row["Qty"].is_null() ? Value() : Value(1 - row["Qty"].as_long());
          }};
}

Twin shouted() {
  return {"Name = Name + `!`", Type::String,
          [](const RowView& row) { return Value(row["Name"].to_string() + "!"); }};
}

Step not_third() {
  return where("Qty % 3 != 0", [](const RowView& row) {
    return row["Qty"].is_null() || row["Qty"].as_long() % 3 != 0;
  });
}

} // namespace

TEST_CASE("sort, then update, then last_by") {
  const Query sorted = trades() | sort("Price");
  check({sorted | update({negated(), shouted()}) | all_by("last", "Sym"),
         sorted | not_third() | tail(10) | all_by("first", "Name")},
        {.rows = 200});
}

TEST_CASE("the top groups of an aggregation") {
  check({trades() | not_third() |
         agg_by({{"sum", "Qty"}, {"weighted_avg", "Price", "Qty"}, {"count", "N"}}, "Name") |
         sort_descending({"N", "Price"}) | head(5) | select({})});
}

TEST_CASE("the shifts of a large sort pass through other operations") {
  const Query sorted = input({"HotSpot", "Sym", "Qty"}) | sort("HotSpot");
  check({sorted | not_third() | update({negated()}) | all_by("last", "Sym"), sorted | tail(100)},
        {.rows = 12'000, .cycles = 14, .seeds = 2});
}

} // namespace tickgraph::harness
