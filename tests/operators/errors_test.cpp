#include "tests/harness/fixtures.hpp"

#include <doctest/doctest.h>

namespace tickgraph::harness {
namespace {

using enum ErrorKind;

struct Trades : ManualGraph {
  /// On the ticking table and on a static one, neither of which it may harm.
  void refused(ErrorKind kind, const std::string& words, Table (*operation)(const Table&)) {
    for (const Table& table : {rows.table(), runtime.new_table(Batch(schema, {}))}) {
      check_error(kind, words, [&] { operation(table); });
      CHECK(table.size() == 0);
    }
  }

  Schema schema{{"Sym", Type::String}, {"Qty", Type::Long}, {"Fills", Type::vector_of(Type::Long)}};
  InputTable rows = graph.input_table(schema);
};

} // namespace

TEST_CASE_FIXTURE(Trades, "an unknown column is refused, with the nearest name") {
  for (const auto operation : std::initializer_list<Table (*)(const Table&)>{
           [](const Table& it) { return it.where("Qtty > 0"); },
           [](const Table& it) { return it.select("Qtty"); },
           [](const Table& it) { return it.update_view("A = Qtty + 1"); },
           [](const Table& it) { return it.drop_columns("Qtty"); },
           [](const Table& it) { return it.rename_columns("A = Qtty"); },
           [](const Table& it) { return it.move_columns_up("Qtty"); },
           [](const Table& it) { return it.sort("Qtty"); },
           [](const Table& it) { return it.last_by("Qtty"); },
           [](const Table& it) { return it.agg_by({agg::sum("Qtty")}); },
           [](const Table& it) { return it.agg_by({agg::weighted_sum("Qtty", "Qty")}); },
           [](const Table& it) { return it.select_distinct("Qtty"); },
       }) {
    refused(UnknownName, "'Qty'", operation);
  }
}

TEST_CASE_FIXTURE(Trades, "a column of the wrong type is refused") {
  refused(TypeMismatch, "Qty + 1", [](const Table& it) { return it.where("Qty + 1"); });
  refused(TypeMismatch, "Fills", [](const Table& it) { return it.sort("Fills"); });
  refused(TypeMismatch, "Fills", [](const Table& it) { return it.count_by("N", "Fills"); });
  refused(TypeMismatch, "Fills", [](const Table& it) { return it.min_by("Sym"); });
  refused(TypeMismatch, "Sym", [](const Table& it) { return it.sum_by(); });
  refused(TypeMismatch, "Sym", [](const Table& it) { return it.agg_by({agg::var("Sym")}); });
  refused(TypeMismatch, "Sym",
          [](const Table& it) { return it.agg_by({agg::weighted_avg("Sym", "Qty")}); });
}

TEST_CASE_FIXTURE(Trades, "a name may not be taken twice") {
  refused(InvalidArgument, "Sym", [](const Table& it) { return it.rename_columns("Sym = Qty"); });
  refused(InvalidArgument, "Qty",
          [](const Table& it) { return it.rename_columns({"A = Qty", "B = Qty"}); });
  refused(InvalidArgument, "Twice",
          [](const Table& it) { return it.rename_columns({"Twice = Qty", "Twice = Sym"}); });
  refused(InvalidArgument, "Qty",
          [](const Table& it) { return it.move_columns_up({"Qty", "Qty"}); });
  refused(InvalidArgument, "Qty",
          [](const Table& it) { return it.agg_by({agg::sum("Qty"), agg::max("Qty")}); });
  refused(InvalidArgument, "Sym", [](const Table& it) { return it.count_by("Sym", "Sym"); });
  refused(InvalidArgument, "Sym", [](const Table& it) { return it.count_by("N", {"Sym", "Sym"}); });
}

TEST_CASE_FIXTURE(Trades, "arguments that make no sense are refused") {
  refused(InvalidArgument, "head", [](const Table& it) { return it.head(-1); });
  refused(InvalidArgument, "tail", [](const Table& it) { return it.tail(-1); });
  refused(InvalidArgument, "agg_by", [](const Table& it) { return it.agg_by({}, "Sym"); });
  refused(InvalidArgument, "order",
          [](const Table& it) { return it.sort({"Sym", "Qty"}, {SortDirection::Ascending}); });
  refused(UnknownName, "'where'", [](const Table& it) { return it.apply({"wher"}); });
  refused(UnknownName, "'sum'", [](const Table& it) { return it.agg_by({{"summ"}}); });
}

TEST_CASE_FIXTURE(Trades, "a view may not change from one read to the next") {
  refused(InvalidArgument, "update", [](const Table& it) { return it.view("R = random()"); });
  refused(InvalidArgument, "now()", [](const Table& it) { return it.update_view("T = now()"); });
}

TEST_CASE_FIXTURE(Trades, "a ticking table refuses a filter on the clock") {
  check_error(InvalidArgument, "keep_last",
              [&] { std::ignore = rows.table().where("Qty < epochNanos(now())"); });
}

TEST_CASE_FIXTURE(Trades, "a writer refuses rows that do not fit") {
  check_error(TypeMismatch, "Qty", [&] { rows.add({{"a", "many", nullptr}}); });
  check_error(InvalidArgument, "2 values", [&] { rows.add({{"a", 1}}); });
  check_error(InvalidArgument, "key", [&] { rows.remove({{"a"}}); });
  check_error(UnknownName, "'Sym'", [&] { std::ignore = graph.input_table(schema, "Symb"); });
  graph.step();
  CHECK(rows.table().size() == 0);
}

TEST_CASE_FIXTURE(Trades, "a formula that fails takes down only the tables built on it") {
  const Table rest = rows.table().update("R = 10 % Qty");
  const Table below = rest.sort("R");
  const Table beside = rows.table().count_by("N");
  for (const int quantity : {3, 0, 4}) {
    rows.add({{"a", quantity, nullptr}});
    graph.step();
  }
  check_error(Evaluation, "10 % Qty", [&] { std::ignore = rest.snapshot(); });
  check_error(Evaluation, "10 % Qty", [&] { std::ignore = below.snapshot(); });
  check_error(Evaluation, "10 % Qty", [&] { std::ignore = rows.table().update("R = 10 % Qty"); });
  CHECK(text_of(beside) == "3");
}

} // namespace tickgraph::harness
