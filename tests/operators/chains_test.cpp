#include "tests/harness/seeds.hpp"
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

/// Steps that keep the columns of `trades`, so that they can follow each other in any order.
std::vector<Step> links() {
  return {not_third(),
          update({negated(), shouted()}),
          update_view({negated(), shouted()}),
          select({}),
          sort("Qty"),
          sort_descending({"Sym", "Name"}),
          head(25),
          tail(25),
          all_by("last", "Name"),
          all_by("first", {"Sym", "Qty"}),
          all_by("min", "Sym"),
          agg_by({{"sum", {"Qty", "Price"}}, {"max", "Sym"}}, "Name")};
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

TEST_CASE("random chains of operations") {
  const std::vector<Step> choices = links();
  for_each_seed(120, [&](std::uint64_t seed) {
    Random random(seed);
    Query query = trades();
    for (int length = 0; length < 4; ++length) {
      query = query | random.pick(choices);
    }
    run({query}, {.rows = 60}, seed);
  });
}

} // namespace tickgraph::harness
