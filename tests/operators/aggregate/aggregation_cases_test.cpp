#include "tests/harness/fixtures.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <limits>

namespace tickgraph::harness {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
constexpr std::int64_t most = std::numeric_limits<std::int64_t>::max();

/// One column, X, whose rows have the ids 0, 1, ...
template <Type::Scalar type> struct Numbers : ManualGraph {
  void set(const Row& values) {
    for (std::size_t id = 0; id < values.size(); ++id) {
      rows.add({{static_cast<int>(id), values[id]}});
    }
    graph.step();
  }
  void remove_first(int count) {
    for (int id = 0; id < count; ++id) {
      rows.remove({{id}});
    }
    graph.step();
  }

  InputTable rows = graph.input_table({{"Id", Type::Int}, {"X", type}}, "Id");
  Table column = rows.table().view("X");
};

using Doubles = Numbers<Type::Double>;
using Longs = Numbers<Type::Long>;

double only_value(const Table& table) { return table.snapshot().value(0, "X").as_double(); }

} // namespace

TEST_CASE_FIXTURE(Longs, "a change to null is withdrawn from a sum") {
  const Table sum = column.sum_by();
  for (const Value& value : {Value(7), Value(), Value(7)}) {
    set({value});
    CHECK(text_of(sum) == value.to_string());
  }
}

TEST_CASE_FIXTURE(Doubles, "departed values leave no trace in a sum") {
  const Table sum = column.sum_by();
  const Table mean = column.avg_by();
  const double huge = std::numeric_limits<double>::max();
  for (const Row& values : {Row{1e40, 1e20, 3}, Row{infinity, -infinity, 3}, Row{huge, huge, 3},
                            Row{not_a_number, 5e-324, 3}}) {
    set(values);
    remove_first(2);
    CHECK(text_of(sum) == "3.0");
    CHECK(text_of(mean) == "3.0");
  }
}

TEST_CASE_FIXTURE(Doubles, "NaN leaves with its rows") {
  const Table result = column.agg_by(
      {agg::avg("Mean = X"), agg::var("Var = X"), agg::min("Low = X"), agg::max("High = X")});
  set({not_a_number, not_a_number, 2, 4, 6});
  CHECK(text_of(result) == "NaN NaN NaN NaN");
  remove_first(2);
  CHECK(text_of(result) == "4.0 4.0 2.0 6.0");
}

TEST_CASE_FIXTURE(Doubles, "the deviation of constants is zero, and of tiny values is not") {
  const Table deviation = column.std_by();
  set({1e9, 0.1, 0.1, 0.1});
  remove_first(1);
  CHECK(only_value(deviation) == 0);
  CHECK(only_value(runtime.new_table(column.snapshot().batch()).std_by()) == 0);
  set({nullptr, nullptr, 1e-20, 3e-20});
  CHECK(only_value(deviation) * 1e20 == doctest::Approx(std::sqrt(2.0)).epsilon(1e-12));
}

TEST_CASE_FIXTURE(Longs, "equal extremes may leave in one cycle") {
  const Table least = column.min_by();
  set({4, 4, 6, 9});
  remove_first(3);
  CHECK(text_of(least) == "9");
}

TEST_CASE_FIXTURE(Longs, "an integer sum fails only if the result does not fit") {
  const Table sum = column.sum_by();
  const Table mean = column.avg_by();
  set({most, most, -most});
  CHECK(text_of(sum) == std::to_string(most));
  CHECK(text_of(runtime.new_table(column.snapshot().batch()).sum_by()) == std::to_string(most));
  set({most, most, most});
  check_error(ErrorKind::Evaluation, "X", [&] { std::ignore = sum.snapshot(); });
  CHECK(only_value(mean) == static_cast<double>(most));
}

TEST_CASE_FIXTURE(Doubles, "both zeros are one key, and so are all NaNs") {
  const Table counts = column.count_by("N", "X");
  set({0.0, std::nan("1"), -0.0, -std::nan("2")});
  CHECK(text_of(counts) == "0.0 2, NaN 2");
}

TEST_CASE_FIXTURE(Longs, "an emptied group returns last, unless it is refilled at once") {
  const Table keys = column.select_distinct();
  set({10, 20, 30});
  set({20, 10, 30});
  CHECK(text_of(keys) == "10, 20, 30");
  set({20, 20, 30});
  set({40, 10, 30, 20});
  CHECK(text_of(keys) == "20, 30, 40, 10");
}

TEST_CASE_FIXTURE(ManualGraph, "an aggregation of a blink table starts from nothing") {
  const Publisher rows = graph.publisher({{"X", Type::Long}});
  const Table early = rows.table().sum_by();
  for (int cycle = 0; cycle < 3; ++cycle) {
    rows.add({{1}});
    graph.step();
  }
  graph.step();
  const Table late = rows.table().sum_by();
  CHECK(late.size() == 0);
  rows.add({{10}});
  graph.step();
  CHECK(text_of(early) == "13");
  CHECK(text_of(late) == "10");
}

TEST_CASE("floating results have the same bits for any number of threads") {
  const auto results = [](std::size_t threads) {
    Runtime runtime({.threads = threads});
    const Table table = runtime.empty_table(600'000).update(
        {"G = ii % 7", "X = sin(ii) * pow(10, ii % 17)", "W = cos(ii)"});
    return text_of(table.agg_by({agg::sum("Sum = X"), agg::avg("Mean = X"), agg::var("Var = X"),
                                 agg::weighted_avg("W", "Weighted = X")},
                                "G"));
  };
  const std::string alone = results(1);
  CHECK(results(2) == alone);
  CHECK(results(5) == alone);
}

TEST_CASE_FIXTURE(ManualGraph, "a partial sum that overflows does not spoil the result") {
  const Schema schema = {{"Id", Type::Int}, {"X", Type::Double}};
  const Batch rows(schema, {{1, 0x1p1023}, {2, 0x1p1023}, {3, 0x1p1023}, {4, -0x1p1023}});
  const InputTable keyed = graph.input_table(schema, "Id");
  keyed.add(rows);
  graph.step();
  for (const Table& table : {runtime.new_table(rows), keyed.table()}) {
    CHECK(table.avg_by().snapshot().value(0, "X") == 0x1p1022);
    CHECK(table.tail(3).sum_by().snapshot().value(0, "X") == 0x1p1023);
  }
}

TEST_CASE_FIXTURE(ManualGraph, "values that cancel leave the small one whole") {
  const InputTable keyed = graph.input_table({{"Id", Type::Int}, {"X", Type::Double}}, "Id");
  const Table sum = keyed.table().view("X").sum_by();
  for (const double sign : {1, -1}) {
    keyed.add({{1, sign * 2e6}, {2, sign * 0.001}, {3, sign * -1e6}, {4, sign * -1e6}});
    graph.step();
    CHECK(sum.snapshot().value(0, "X") == sign * 0.001);
  }
}

TEST_CASE_FIXTURE(Longs, "with preserve_empty a group stays when it has no rows") {
  const std::vector aggs{agg::count("N"), agg::sum("S = X"), agg::last("L = X")};
  const Table total = column.agg_by(aggs, {}, {.preserve_empty = true});
  const Table each = column.agg_by(aggs, "X", {.preserve_empty = true});
  CHECK(text_of(total) == "0 null null");
  set({5, 6});
  remove_first(1);
  CHECK(text_of(each) == "5 0 null null, 6 1 6 6");
  set({7, 5});
  CHECK(text_of(each) == "5 1 5 5, 6 0 null null, 7 1 7 7");
  remove_first(2);
  CHECK(text_of(total) == "0 null null");
}

TEST_CASE_FIXTURE(Longs,
                  "initial groups keep the first places, and their later changes are ignored") {
  const InputTable initial = graph.input_table({{"X", Type::Long}}, "X");
  initial.add({{3}, {1}});
  graph.step();
  const auto counts = [&](const Table& table, bool preserve_empty) {
    return table.agg_by({agg::count("N")}, "X",
                        {.preserve_empty = preserve_empty, .initial_groups = initial.table()});
  };
  const Table hiding = counts(column, false);
  const Table showing = counts(column, true);
  const Table fixed = counts(runtime.empty_table(3).view("X = ii"), true);
  CHECK(text_of(hiding).empty());
  initial.add({{9}});
  graph.step();
  CHECK(text_of(showing) == "3 0, 1 0");
  CHECK(text_of(fixed) == "3 0, 1 1, 0 1, 2 1");
  set({2, 1, 3});
  CHECK(text_of(hiding) == "3 1, 1 1, 2 1");
  remove_first(2);
  CHECK(text_of(hiding) == "3 1");
  set({2, 1});
  CHECK(text_of(hiding) == "3 1, 1 1, 2 1");
  check_error(ErrorKind::TypeMismatch, "key 'X' is long here but int",
              [&] { counts(rows.table().view("X = Id"), true); });
}

} // namespace tickgraph::harness
