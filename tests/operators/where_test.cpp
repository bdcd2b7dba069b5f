#include "tests/harness/fixtures.hpp"
#include "tests/harness/steps.hpp"
#include "tests/harness/values.hpp"

#include <doctest/doctest.h>

namespace tickgraph::harness {
namespace {

bool above(const Value& value, double limit) {
  return !value.is_null() && value.as_double() > limit;
}

bool is(const Value& value, std::string_view text) {
  return !value.is_null() && value.as_string() == text;
}

Step positive_quantity() {
  return where("Qty > 0", [](const RowView& row) { return above(row["Qty"], 0); });
}

Step not_sym_a() {
  return where("Sym != `a`", [](const RowView& row) { return !is(row["Sym"], "a"); });
}

} // namespace

TEST_CASE("where on numbers and booleans") {
  const Query table = input({"Qty", "DoubleCol", "BoolCol", "Bucket"});
  check({
      table | positive_quantity(),
      table | where("Qty < 5", [](const RowView& row) { return !above(row["Qty"], 4); }),
      table | where("DoubleCol > 0", [](const RowView& row) { return above(row["DoubleCol"], 0); }),
      table | where("BoolCol",
                    [](const RowView& row) {
                      return !row["BoolCol"].is_null() && row["BoolCol"].as_bool();
                    }),
      table | where("isNull(Bucket)", [](const RowView& row) { return row["Bucket"].is_null(); }),
      table | where({"Qty > -50", "Bucket > limit"},
                    [](const RowView& row) {
                      return above(row["Qty"], -50) && above(row["Bucket"], -1);
                    },
                    {{"limit", -1}}),
      table | where("true", [](const RowView&) { return true; }),
      table | where("Qty > 1000", [](const RowView&) { return false; }),
  });
}

TEST_CASE("where on strings, whatever their dictionaries") {
  const Query table = input({"Sym", "Name", "StringCol", "Qty"});
  check({
      table | not_sym_a() | positive_quantity(),
      table | where("Sym in `b`, ``, null",
                    [](const RowView& row) {
                      return row["Sym"].is_null() || is(row["Sym"], "b") || is(row["Sym"], "");
                    }),
      table | where("Name.endsWith(`1`)",
                    [](const RowView& row) {
                      return !row["Name"].is_null() && row["Name"].as_string().ends_with('1');
                    }),
      table |
          where("StringCol < Sym",
                [](const RowView& row) { return std::is_lt(order(row["StringCol"], row["Sym"])); }),
  });
}

TEST_CASE("where carries columns of every type") {
  Strings columns = scalar_columns();
  columns.insert(columns.end(), {"VectorCol", "Qty"});
  check({input(columns) | positive_quantity()});
}

TEST_CASE("where over many blocks") {
  const Query table = input({"Sym", "Qty"});
  check({table | positive_quantity() | not_sym_a()}, {.rows = 10'000, .cycles = 8, .seeds = 10});
}

TEST_CASE("where sees positions and keys of its source") {
  using enum ScriptedKind;
  check({input("Qty", {AppendOnly, Blink}) |
         where({"Qty > 0", "ii % 3 == 0"},
               [](const RowView& row) { return above(row["Qty"], 0) && row.position % 3 == 0; })});
  check({input("Qty", {AddOnly, AppendOnly, Blink}) |
         where("k % 2 == 1", [](const RowView& row) { return row.key % 2 == 1; })});
}

TEST_CASE_FIXTURE(ManualGraph, "a filtered count does not drift under upserts") {
  const InputTable rows = graph.input_table({{"Id", Type::Long}, {"State", Type::String}}, "Id");
  const Table count = rows.table().where("State == `in`").count_by("N");
  for (int upsert = 0; upsert < 4; ++upsert) {
    rows.add({{1, "in"}, {2, "out"}});
    graph.step();
    CHECK(text_of(count) == "1");
  }
}

TEST_CASE_FIXTURE(ManualGraph, "a filter does not run on rows that an earlier one dropped") {
  const InputTable rows = graph.input_table({{"X", Type::Long}});
  const Table divisors = rows.table().where({"X != 0", "12 % X == 0"});
  rows.add({{0}, {4}, {5}, {0}, {6}});
  graph.step();
  CHECK(text_of(divisors) == "4, 6");
}

} // namespace tickgraph::harness
