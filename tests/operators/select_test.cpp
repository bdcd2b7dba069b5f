#include "tests/harness/fixtures.hpp"
#include "tests/harness/steps.hpp"
#include "tests/harness/values.hpp"

#include <doctest/doctest.h>

namespace tickgraph::harness {
namespace {

/// "`name` = `column` * `factor`", on longs.
Twin times(const std::string& name, const std::string& column, int factor) {
  return {fmt::format("{} = {} * {}", name, column, factor), Type::Long, [=](const RowView& row) {
            return row[column].is_null() ? Value() : Value(row[column].as_long() * factor);
          }};
}

Twin cost(const std::string& name) {
  return {name + " = Qty * Price", Type::Double, [](const RowView& row) {
            return row["Qty"].is_null() || row["Price"].is_null()
                       ? Value()
                       : Value(row["Qty"].as_double() * row["Price"].as_double());
          }};
}

Twin label() {
  return {"Label = Name + `!`", Type::String,
          [](const RowView& row) { return Value(row["Name"].to_string() + "!"); }};
}

Twin seven() {
  return {"Seven = 7", Type::Int, [](const RowView&) { return Value(7); }};
}

/// The formulas under each of the four operations.
std::vector<Query> all_four(const Query& table, const std::vector<Twin>& formulas) {
  return {table | select(formulas), table | update(formulas), table | view(formulas),
          table | update_view(formulas)};
}

} // namespace

TEST_CASE("formulas of several types, and constants") {
  check(all_four(input({"Name", "Qty", "Price"}),
                 {cost("Cost"), "Qty", label(), seven(), "Same = Name"}));
}

TEST_CASE("formulas see the results of earlier ones") {
  check(all_four(input({"Qty", "Id"}),
                 {times("A", "Qty", 2), "B = A", times("C", "B", 3), times("D", "Id", 5)}));
}

TEST_CASE("a formula replaces a column in place, and may change its type") {
  check(
      all_four(input({"Qty", "Price", "Id"}), {"Old = Qty", times("Qty", "Qty", 2),
                                               times("Id", "Qty", 3), cost("Qty"), "Price = Old"}));
}

TEST_CASE("select and view copy columns of every type") {
  Strings columns = scalar_columns();
  columns.push_back("VectorCol");
  const Query table = input(columns);
  check({table | select({}), table | view({"V = VectorCol", "BytesCol", "B = BoolCol"})});
}

TEST_CASE("stored columns and views feed each other") {
  check({input({"Name", "Qty", "Price"}) | update_view({times("A", "Qty", 2), label()}) |
         update({times("B", "A", 3), "Kept = Label"}) | view({times("C", "B", -1), "Kept", "A"}) |
         select({})});
}

TEST_CASE("update over many blocks") {
  check({input({"Name", "Qty"}) | update({times("A", "Qty", 2), label()})},
        {.rows = 10'000, .cycles = 8, .seeds = 10});
}

TEST_CASE("positions and keys, on tables where they hold still") {
  using enum ScriptedKind;
  const Twin position{"P = ii", Type::Long, [](const RowView& row) { return Value(row.position); }};
  const Twin narrow{"N = i", Type::Int,
                    [](const RowView& row) { return Value(static_cast<int>(row.position)); }};
  const Twin key{"K = k", Type::Long, [](const RowView& row) { return Value(row.key); }};
  check(all_four(input("Qty", {AppendOnly, Blink}), {position, narrow}));
  check(all_four(input("Qty", {AddOnly, AppendOnly, Blink}), {key}));
}

TEST_CASE_FIXTURE(ManualGraph, "positions and keys are refused where they would move") {
  const Schema schema{{"X", Type::Long}};
  const ScriptedSource general(graph, schema, ScriptedKind::General);
  const ScriptedSource add_only(graph, schema, ScriptedKind::AddOnly);
  for (const auto method :
       {&Table::select, &Table::update, &Table::view, &Table::update_view, &Table::where}) {
    const auto refused = [&](const Table& table, const std::string& variable) {
      const std::string formula = (method == &Table::where ? "X < " : "P = ") + variable;
      check_error(ErrorKind::InvalidArgument, formula,
                  [&] { std::ignore = (table.*method)(formula, {}); });
    };
    refused(general.table(), "ii");
    refused(general.table(), "i");
    refused(general.table(), "k");
    refused(add_only.table(), "ii");
  }
}

TEST_CASE_FIXTURE(ManualGraph, "update keeps a value until one of its inputs changes") {
  const Schema schema{{"X", Type::Long}, {"Y", Type::Long}};
  const ScriptedSource source(graph, schema, ScriptedKind::General);
  const Table drawn = source.table().update("R = X + random()");
  const auto change = [&](ScriptedChange next) {
    source.apply(std::move(next));
    graph.step();
    return drawn.snapshot().value(0, "R").as_double();
  };
  const Batch none(schema, {});
  const double first = change({{}, {}, {5}, {}, {}, Batch(schema, {{1, 1}}), none});
  CHECK(change({{}, {{5, 5, 9}}, {}, {14}, {"Y"}, none, Batch(schema, {{1, 2}})}) == first);
  CHECK(change({{}, {}, {}, {14}, {"X"}, none, Batch(schema, {{3, 2}})}) >= 3);
}

TEST_CASE("dropping, renaming and moving columns") {
  const Query table = input({"Sym", "Qty", "Price", "Id"});
  const auto move = [](std::int64_t index, const Strings& columns, const Strings& result) {
    return rearrange(
        call("move_columns", columns),
        [=](const Table& from) { return from.move_columns(index, columns); }, result);
  };
  const auto with = [](Table (Table::*method)(const Strings&) const, const Strings& columns,
                       const Strings& result) {
    return rearrange(
        call("rearrange", columns), [=](const Table& from) { return (from.*method)(columns); },
        result);
  };
  check(
      {
          table | with(&Table::drop_columns, {"Price", "Sym"}, {"Qty", "Id"}),
          table | with(&Table::drop_columns, {"Sym", "Qty", "Price", "Id"}, {}),
          table | with(&Table::rename_columns, "Size = Qty", {"Sym", "Size = Qty", "Price", "Id"}),
          table | with(&Table::rename_columns, {"Id = Sym", "Sym = Id"},
                       {"Id = Sym", "Qty", "Price", "Sym = Id"}),
          table | with(&Table::move_columns_up, {"Id", "Qty"}, {"Id", "Qty", "Sym", "Price"}),
          table | with(&Table::move_columns_down, {"Qty", "Sym"}, {"Price", "Id", "Qty", "Sym"}),
          table | move(1, {"Id", "Ticker = Sym"}, {"Qty", "Id", "Ticker = Sym", "Price"}),
          table | move(99, "Qty", {"Sym", "Price", "Id", "Qty"}),
      },
      {.rows = 30});
}

} // namespace tickgraph::harness
