#include "tests/harness/links.hpp"
#include "tests/harness/seeds.hpp"

#include <doctest/doctest.h>

namespace tickgraph::harness {
namespace {

Query trades() { return input(link_columns()); }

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
