#include "tests/harness/join_steps.hpp"
#include "tests/harness/values.hpp"

#include <doctest/doctest.h>

namespace tickgraph::harness {
namespace {

using enum NaturalJoinType;
using enum ScriptedKind;

/// As `check`, for joins that need bits beside their left keys. Some seeds spread those keys over
/// all bits, and end with the error that says so.
void check_pairs(const std::vector<Query>& queries, const Effort& effort) {
  int finished = 0;
  int refused = 0;
  for_each_seed(effort.seeds, [&](std::uint64_t seed) {
    try {
      run(queries, effort, seed);
      ++finished;
    } catch (const Fault& fault) {
      if (std::string_view(fault.what()).find("; flatten the ") == std::string_view::npos) {
        throw;
      }
      ++refused;
    }
  });
  CHECK(finished >= refused);
}

} // namespace

TEST_CASE("natural_join takes the first or the last match") {
  const Query left = input({"Sym", "Bucket", "Qty"});
  const Query right = input({"Sym", "Bucket", "Name"});
  check({left | natural_join(right, "Sym", {"Name", "B = Bucket"}, FirstMatch),
         left | natural_join(right, {"Bucket", "Sym"}, {}, LastMatch),
         left | natural_join(right, {}, "Name", LastMatch)},
        {.rows = 40, .seeds = 18});
}

TEST_CASE("natural_join follows a right table with one row for each key") {
  const Query left = input({"Id", "Name", "Qty"});
  const Query right = input({"Id", "Name", "Random"});
  check({left | natural_join(right | all_by("last", "Id") | sort("Random"), "Id", "Random"),
         left | natural_join(right | all_by("first", "Name"), "Name", {"Random", "N = Name"})},
        {.rows = 40});
}

TEST_CASE("a table joins to itself and to its own totals") {
  const Query table = input({"Sym", "Bucket", "Qty"});
  check({table | natural_join(table | count_by("N", "Sym"), "Sym", {}, ExactlyOneMatch),
         table | natural_join(table, "Bucket", "First = Qty", FirstMatch),
         table | where_in(table | tail(2), "Sym")},
        {.rows = 40});
}

TEST_CASE("every type can be a join key") {
  const Query left = input(scalar_columns());
  const Query right = input(scalar_columns());
  std::vector<Query> queries;
  for (const std::string& key : scalar_columns()) {
    queries.push_back(left | view({key.c_str()}) |
                      natural_join(right, key, "IntCol2 = IntCol", FirstMatch));
  }
  queries.push_back(left | where_in(right, {"BoolCol", "DoubleCol"}));
  check(queries, {.rows = 20, .cycles = 8, .seeds = 4});
}

TEST_CASE("where_in and where_not_in follow both tables") {
  const Query table = input({"Sym", "Bucket", "Name"});
  const Query filter = input({"Sym", "Bucket", "Name"});
  const Query few = filter | view({"Key = Sym"}) | tail(3);
  check({table | where_in(few, "Sym = Key"), table | where_not_in(few, "Sym = Key"),
         table | where_in(filter, "Name"), table | where_not_in(filter, {"Sym", "Bucket"})},
        {.rows = 40, .seeds = 18});
}

TEST_CASE("where_one_of keeps the rows that pass any filter") {
  const auto is_even = [](const Value& value) {
    return !value.is_null() && value.as_long() % 2 == 0;
  };
  const Step step =
      where_one_of({"Sym == null", "Qty % 2 == 0", "Bucket % 2 == 0"}, [=](const RowView& row) {
        return row["Sym"].is_null() || is_even(row["Qty"]) || is_even(row["Bucket"]);
      });
  check({input({"Sym", "Bucket", "Qty"}) | step}, {.rows = 40});
}

TEST_CASE("join and left_outer_join give a row for each pair") {
  const Query left = input({"Sym", "Bucket", "Qty"});
  const Query right = input({"Sym", "Bucket", "Name"});
  check_pairs({left | join(right, "Sym", "Name", 0),
               left | left_outer_join(right, {"Sym", "Bucket"}, {}, 1),
               left | join(right | tail(3), {}, "Name")},
              {.rows = 20, .seeds = 24});
}

TEST_CASE("joins of pairs follow sorted tables, and feed other operations") {
  const Query left = input({"Bucket", "Id", "HotSpot"}) | sort("HotSpot");
  const Query right = input({"Bucket", "Id", "Random"});
  check({left | left_outer_join(right, "Bucket", "Random", 0) | sort("Random"),
         left | join(right | sort("Random"), "Id", "Random") | update({"Copy = Random"})},
        {.rows = 20});
}

TEST_CASE("full_outer_join ends with the right rows that have no match") {
  const Query left = input({"Sym", "Id", "Qty"});
  const Query right = input({"Sym", "Id", "Name"});
  check_pairs({left | full_outer_join(right, "Id", "Name") | sort("Id"),
               left | full_outer_join(right | view({"Key = Sym", "Name"}), "Sym = Key")},
              {.rows = 16, .seeds = 18});
}

TEST_CASE("joins hold on keys with many rows, and while they forget dead keys") {
  const Query large = input({"BoolCol", "Name", "Random"}, {General});
  const Query small = input({"BoolCol", "Qty"}, {General}) | sort("Qty") | tail(2);
  const Query names = input({"Name", "Qty"}, {General, Blink});
  check({large | natural_join(small, "BoolCol", {}, LastMatch), small | join(large, "BoolCol"),
         large | natural_join(names, "Name", {}, FirstMatch), large | where_in(names, "Name")},
        {.rows = 1500, .cycles = 24, .seeds = 2});
}

} // namespace tickgraph::harness
