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
  set({nullptr, infinity, 2});
  remove_first(2);
  CHECK(text_of(sum) == "2.0");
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

TEST_CASE_FIXTURE(Longs, "large longs that lie close together have their exact variance") {
  const Table result = column.agg_by({agg::var("V = X"), agg::std("S = X")});
  for (const std::int64_t middle :
       {std::int64_t{1'704'153'600'000'000'002}, most - 1000, 1000 - most}) {
    set({middle - 1, middle, middle + 1});
    CHECK(text_of(result) == "1.0 1.0");
    set({middle - 1000, middle, middle + 1000});
    CHECK(text_of(result) == "1000000.0 1000.0");
  }
}

TEST_CASE_FIXTURE(Doubles, "neighbouring doubles have their exact deviation") {
  for (const double middle : {0.1, -1e300, 1e-300}) {
    const double gap = std::nextafter(middle, infinity) - middle;
    set({middle - gap, middle, middle + gap});
    CHECK(only_value(column.std_by()) == gap);
  }
}

TEST_CASE_FIXTURE(Longs, "equal extremes may leave in one cycle") {
  const Table least = column.min_by();
  const Table median = column.median_by();
  set({4, 4, 6, 9});
  CHECK(text_of(median) == "5.0");
  remove_first(3);
  CHECK(text_of(least) == "9");
  CHECK(text_of(median) == "9.0");
}

TEST_CASE_FIXTURE(Longs, "a percentile is averaged only where it parts the values in halves") {
  const Table result = column.agg_by({agg::pct(0.5, "A = X"), agg::pct(0.4, "B = X", true),
                                      agg::pct(0.9, "C = X", true), agg::median("D = X", false)});
  set({10, 20, 30, 40});
  CHECK(text_of(result) == "30 25.0 30.0 30");
}

TEST_CASE_FIXTURE(Longs, "unique gives its sentinel for several values") {
  const Table result =
      column.agg_by({agg::unique("A = X", false, -1), agg::unique("B = X", true, -1)});
  set({7, nullptr});
  CHECK(text_of(result) == "7 -1");
  set({7, 8});
  CHECK(text_of(result) == "-1 -1");
  set({nullptr, nullptr});
  CHECK(text_of(result) == "null null");
}

TEST_CASE_FIXTURE(Longs, "a sentinel may be a date or a duration written as text") {
  set({1, 2});
  CHECK(text_of(column.view({"D = epochDaysToLocalDate(X)", "P = X == 1 ? 'PT1S' : 'PT2S'"})
                    .agg_by({agg::unique("D", false, "1999-01-01"),
                             agg::unique("P", false, "PT5S")})) == "1999-01-01 PT5S");
}

TEST_CASE_FIXTURE(Longs, "a filtered count holds under upserts, and a filter guards the next") {
  const Table count = column.agg_by({agg::count_where("N", {"X != 0", "7 % X == 1"})});
  for (int round = 0; round < 3; ++round) {
    set({0, 2});
    CHECK(text_of(count) == "1");
  }
}

TEST_CASE_FIXTURE(ManualGraph, "agg_all_by takes any aggregation of columns") {
  const Table table = runtime.empty_table(4).view({"G = i % 2", "A = 10 - i", "B = i"});
  CHECK(text_of(table.agg_all_by(agg::pct(1), "G")) == "0 10 2, 1 9 3");
  CHECK(text_of(table.agg_all_by(agg::sorted_first("A"), "G")) == "0 8 2, 1 7 3");
  CHECK(text_of(table.agg_all_by(agg::weighted_sum("B"), "G")) == "0 16, 1 30");
  CHECK(text_of(table.agg_all_by(agg::formula("max(v) + G * n", "v"), "G", {{"n", 100}})) ==
        "0 10 2, 1 109 103");
}

TEST_CASE_FIXTURE(Longs, "a mistaken aggregation is refused with its cause") {
  const auto refuses = [&](const Aggregation& aggregation, ErrorKind kind, const char* words) {
    check_error(kind, words,
                [&] { std::ignore = column.update("V = vec(X)").agg_by({aggregation}); });
  };
  refuses(agg::pct(50, "X"), ErrorKind::InvalidArgument, "from 0 to 1");
  refuses(agg::sum(), ErrorKind::InvalidArgument, "agg_all_by");
  refuses(agg::median("V"), ErrorKind::TypeMismatch, "'V' is long[], and vectors have no order");
  refuses(agg::sorted_last("V", "X"), ErrorKind::TypeMismatch, "no order");
  refuses(agg::sorted_last({}, "X"), ErrorKind::InvalidArgument, "order_by");
  refuses(agg::unique("X", false, "many"), ErrorKind::TypeMismatch, "sentinel for column 'X'");
  refuses(agg::count_where("N", "random() > 0.5"), ErrorKind::InvalidArgument, "every read");
  refuses(agg::formula("P = ii"), ErrorKind::InvalidArgument, "i, ii or k");
  for (const Aggregation& own : {agg::count("N"), agg::sum("X"), agg::formula("S = sum(X)")}) {
    check_error(ErrorKind::InvalidArgument, "its own columns",
                [&] { std::ignore = column.agg_all_by(own); });
  }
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

TEST_CASE_FIXTURE(ManualGraph, "an infinity makes a weighted sum NaN until it leaves") {
  const Schema schema = {{"Id", Type::Int}, {"X", Type::Double}, {"W", Type::Double}};
  const InputTable keyed = graph.input_table(schema, "Id");
  const Table sum = keyed.table().agg_by({agg::weighted_sum("W", "X")});
  const auto after = [&](const Value& value, const Value& weight) {
    keyed.add(Batch(schema, {{1, 1.0, 2.0}, {2, value, weight}}));
    graph.step();
    return text_of(sum);
  };
  const double infinite = std::numeric_limits<double>::infinity();
  CHECK(after(infinite, 1.0) == "NaN");
  CHECK(after(Value(), infinite) == "NaN");
  CHECK(after(3.0, Value()) == "2.0");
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
