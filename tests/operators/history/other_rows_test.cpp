#include "tests/harness/position_steps.hpp"
#include "tests/operators/history/script.hpp"

#include <tickgraph/data_index.hpp>

namespace tickgraph::harness {
namespace {

using enum ErrorKind;

struct Numbers : ManualGraph {
  Table rows = runtime.empty_table(4).update("X = (ii + 1) * 10");
  InputTable appended = graph.input_table({{"X", Type::Long}});

  std::string values(const std::string& expression) {
    return text_of(rows.view("Y = " + expression));
  }
};

} // namespace

TEST_CASE("neighbours are kept up to date, stored or viewed") {
  const Query table = input({"Qty", "Name"});
  for (const char* operation : {"update", "update_view"}) {
    check({table | with_neighbours(operation, {{"A", "Qty", -1}, {"B", "Name", -7}}),
           table | with_neighbours(operation, {{"A", "Qty", 2}, {"B", "A", -3}, {"C", "B", 70}})});
  }
}

TEST_CASE("neighbours of sorted rows, read in another order, and across blocks") {
  const Query table = input({"Qty", "Random"});
  check({table | sort("Random") | with_neighbours("update_view", {{"A", "Qty", 1}}) | sort("A")});
  check({table | with_neighbours("update", {{"A", "Qty", -1}})},
        {.rows = 9000, .cycles = 8, .seeds = 3});
}

TEST_CASE("filters on neighbours") {
  const Query table = input({"Qty", "Name"});
  check({table | where_rises_from("Qty", -1), table | where_rises_from("Qty", 3)});
}

TEST_CASE_FIXTURE(Numbers, "a neighbour may stand anywhere in an expression") {
  CHECK(values("abs(-X_[ii - 1]) + X_[i + 1]") == "null, 40, 60, null");
  CHECK(values("(int) X_[ii] + (isNull(X_[ii - 0x2]) ? 0 : 1)") == "10, 20, 31, 41");
  CHECK(values("X_[ii + 9223372036854775807]") == "null, null, null, null");
  CHECK(text_of(rows.update("X = X_[ii - 1]")) == "null, 10, 20, 30");
  CHECK(text_of(rows.where_one_of({"X_[ii - 1] == 10", "X == 40"})) == "20, 40");
  CHECK(text_of(rows.update("X_ = 1").view("Y = X_")) == "1, 1, 1, 1");

  const Table peaks = appended.table().where({"ii > 0", "X > X_[ii + 1]"});
  appended.add({{3}, {2}, {5}});
  graph.step();
  CHECK(text_of(peaks) == "5");
  appended.add({{6}, {1}});
  graph.step();
  CHECK(text_of(peaks) == "6, 1");
}

TEST_CASE_FIXTURE(ManualGraph, "a change modifies only the rows that read it") {
  const InputTable input = graph.input_table({{"Id", Type::Long}, {"X", Type::Long}}, "Id");
  for (int id = 0; id < 1000; ++id) {
    input.add({{id, id}});
  }
  graph.step();
  std::size_t modified = 0;
  const Table lagged = input.table().view("Y = X_[ii - 100]");
  const Listener listener =
      lagged.listen([&](const Update& update) { modified = update.modified().size(); });
  input.add({{500, 0}, {1000, 0}});
  graph.step();
  CHECK(modified == 1);
  input.remove({{500}});
  graph.step();
  CHECK(modified == 100);
}

TEST_CASE_FIXTURE(Numbers, "static and blink tables give a column as a vector") {
  CHECK(values("X_[3 - ii]") == "40, 30, 20, 10");
  CHECK(values("X_[ii * 2 - 1]") == "null, 20, 40, null");
  CHECK(values("X - X_[0] + X_[X_.size() - 1]") == "40, 50, 60, 70");
  CHECK(values("X_[NULL_INT]") == "null, null, null, null");
  CHECK(values("X_.subVector(ii, ii + 2)[1]") == "20, 30, 40, null");
  CHECK(text_of(rows.where("X > X_[1]")) == "30, 40");
  check_error(TypeMismatch, "whole number", [&] { values("X_[0.5]"); });

  const Publisher source = graph.publisher({{"X", Type::Long}});
  const Strings formulas = {"Y = X * 2", "Z = Y_[0] + len(Y_)"};
  Validator viewed(source.table().update_view(formulas));
  const Table stored = source.table().update(formulas);
  for (const auto& [added, expected] : {std::pair(std::vector<Row>{{1}, {2}}, "1 2 4, 2 4 4"),
                                        std::pair(std::vector<Row>{{5}}, "5 10 11")}) {
    source.add(added);
    graph.step();
    viewed.verify();
    CHECK(text_of(viewed.table()) == expected);
    CHECK(text_of(stored) == expected);
  }
  check_error(InvalidArgument, "static and blink",
              [&] { (void)appended.table().update("Y = X_[0]"); });
  check_error(InvalidArgument, "static and blink",
              [&] { (void)appended.table().where("len(X_) > 1"); });
}

TEST_CASE("lazy_update equals update_view") {
  const Twin twice{"Twice = Qty * 2", Type::Long, [](const RowView& row) {
                     return row["Qty"].is_null() ? row["Qty"] : Value(row["Qty"].as_long() * 2);
                   }};
  const Twin choice{"Pick = isNull(Twice) ? Sym : Name", Type::String, [](const RowView& row) {
                      return row[row["Twice"].is_null() ? "Sym" : "Name"];
                    }};
  check({input({"Sym", "Name", "Qty"}) | lazy_update({twice, choice}) | sort("Pick")});
}

TEST_CASE_FIXTURE(Numbers, "lazy_update computes when read, once for each distinct input") {
  int calls = 0;
  runtime.register_function("inverse",
                            per_value([&](double x) { return ++calls, 1 / x; }, Purity::Pure));
  const Table lazy = runtime.empty_table(1000)
                         .update("X = ii % 2 == 0 ? 0.0 : -0.0")
                         .lazy_update("Y = inverse(X) > 0");
  CHECK(calls == 0);
  CHECK(lazy.where("Y").size() == 500);
  CHECK(lazy.where("!Y").size() == 500);
  CHECK(calls == 2);
  check_error(InvalidArgument, "use update", [&] { (void)rows.lazy_update("Y = random()"); });
}

TEST_CASE_FIXTURE(ManualGraph, "lazy_update forgets the inputs of rows that are long gone") {
  const Publisher source = graph.publisher({{"X", Type::Long}});
  const Table total = source.table().lazy_update("Y = X % 2").view("Y").sum_by();
  std::vector<std::int64_t> values(2000);
  std::int64_t next = 0;
  check_flat_memory(runtime, 200, [&](int) {
    std::ranges::generate(values, [&] { return next++; });
    source.add(Batch({Column("X", values)}));
    graph.step();
  });
  CHECK(text_of(total) == "200000");
}

TEST_CASE_FIXTURE(Numbers, "no operation gives a column a reserved word for a name") {
  check_error(InvalidArgument, "reserved word", [&] { (void)rows.rename_columns("ii = X"); });
  check_error(InvalidArgument, "reserved word", [&] { (void)rows.count_by("null"); });
  check_error(InvalidArgument, "reserved word", [&] { (void)rows.update("in = X"); });
}

TEST_CASE_FIXTURE(ManualGraph, "columns with Java's words or with spaces for names can be keys") {
  const Table odd = runtime.new_table(Batch({{"long", Type::Long}, {"A b", Type::Long}}, {{5, 2}}));
  CHECK(text_of(odd.view({"return = (long) - 1", "long = long * 2"})) == "4 10");
  CHECK(data_index(odd, {"A b", "long"}).table().size() == 1);
  const Table right = odd.view({"Key = 2L", "Y = 7"});
  CHECK(text_of(odd.natural_join(right, "A b = Key").view("Y")) == "7");
}

} // namespace tickgraph::harness
