#include "tests/harness/fixtures.hpp"

#include <tickgraph/updateby.hpp>

#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <limits>

namespace tickgraph::harness {
namespace {

using namespace updateby;
using namespace std::chrono_literals;
using Ops = std::vector<UpdateByOperation>;

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
constexpr std::int64_t most = std::numeric_limits<std::int64_t>::max();
const Value null;

struct Series : ManualGraph {
  /// A column X of `values`, and a column T of `times` if there are any.
  Table table_of(Type type, const Row& values, const Row& times = {}) {
    std::vector<Column> columns{Column::of("X", type, values)};
    if (!times.empty()) {
      columns.push_back(Column::of("T", Type::Long, times));
    }
    return runtime.new_table(Batch(columns));
  }

  Table result(const UpdateByOperation& op, Type type, const Row& values, const Row& times = {}) {
    return table_of(type, values, times).update_by({op}).view("X");
  }

  std::string doubles(const UpdateByOperation& op, const Row& values, const Row& times = {}) {
    return text_of(result(op, Type::Double, values, times));
  }

  std::string longs(const UpdateByOperation& op, const Row& values, const Row& times = {}) {
    return text_of(result(op, Type::Long, values, times));
  }

  double last(const UpdateByOperation& op, const Row& values, const Row& times = {}) {
    const Table table = result(op, Type::Double, values, times);
    return table.snapshot().value(values.size() - 1, "X").as_double();
  }
};

/// A keyed table of one long group, whose reads of X are counted.
struct Counted : ManualGraph {
  static constexpr std::int64_t size = 20'000;

  Counted() {
    runtime.register_function(
        "seen", {{Type::Long}, Type::Long, Purity::Pure, [this](auto arguments, std::size_t rows) {
                   reads += rows;
                   return arguments[0];
                 }});
    table = input.table().update_view("X = seen(Size)");
    input.add(runtime.empty_table(size).update({"Id = ii", "Size = ii % 7"}).snapshot().batch());
    graph.step();
  }

  std::size_t reads_of_step() {
    reads = 0;
    graph.step();
    return reads;
  }

  std::atomic<std::size_t> reads = 0;
  InputTable input = graph.input_table({{"Id", Type::Long}, {"Size", Type::Long}}, "Id");
  Table table = input.table();
};

} // namespace

TEST_CASE_FIXTURE(Series, "the deviation of constants is exactly zero, and of tiny values is not") {
  CHECK(last(rolling_std_tick("X", 3), {1e9, 0.1, 0.1, 0.1}) == 0);
  CHECK(last(emstd_tick(3, "X"), {0.1, 0.1, 0.1, 0.1}) == 0);
  CHECK(last(rolling_std_tick("X", 2), {1e-20, 3e-20}) / 1e-20 == doctest::Approx(std::sqrt(2)));
  CHECK(last(rolling_std_tick("X", 2), {1e200, 3e200}) / 1e200 == doctest::Approx(std::sqrt(2)));
  CHECK(longs(rolling_std_tick("X", 3), {most, most, most - 3, most - 6}).ends_with(", 3.0"));
}

TEST_CASE_FIXTURE(Series, "a value that has left its window leaves no trace") {
  const Row values{not_a_number, not_a_number, 2, 4, 6};
  CHECK(doubles(rolling_avg_tick("X", 3), values) == "NaN, NaN, NaN, NaN, 4.0");
  CHECK(doubles(rolling_min_tick("X", 3), values) == "NaN, NaN, NaN, NaN, 2.0");
  CHECK(last(rolling_sum_tick("X", 2), {1e40, 1e20, 1, 2}) == 3);
  CHECK(last(rolling_sum_tick("X", 2), {infinity, -infinity, 1, 2}) == 3);
  CHECK(last(rolling_prod_tick("X", 2), {0, infinity, 3, 2}) == 6);
}

TEST_CASE_FIXTURE(Series, "only a result can overflow, and not the way to it") {
  CHECK(last(cum_sum("X"), {1e308, 1e308, -1e308}) == 1e308);
  CHECK(last(rolling_prod_tick("X", 3), {1e200, 1e200, 0}) == 0);
  CHECK(longs(rolling_sum_tick("X", 3, 3), {most, 5, -6}) ==
        fmt::format("{0}, {0}, {0}", most - 1));

  // The first window fits only once the last wave of rows has arrived.
  const Table sums = runtime.empty_table(200'000)
                         .update("X = ii < 2 ? m : ii == 199999 ? -m : 0", {{"m", most}})
                         .update_by({rolling_sum_tick("X", 1, 200'000)});
  CHECK(text_of(sums.head(3)) == fmt::format("{0}, 0, -{0}", most));
}

TEST_CASE_FIXTURE(Series, "an integer result that does not fit is an error") {
  const auto check_overflow = [&](const UpdateByOperation& op, Type type, const Row& values) {
    check_error(ErrorKind::Evaluation,
                fmt::format("{} of column 'X' does not fit the type {}; cast the column first",
                            op.name, type.name()),
                [&] { (void)result(op, type, values); });
  };
  check_overflow(cum_sum("X"), Type::Long, {most, 1, -1});
  check_overflow(cum_prod("X"), Type::Long, {most, 2, 0});
  check_overflow(rolling_sum_tick("X", 1, 1), Type::Long, {0, most, 1});
  check_overflow(delta("X"), Type::Long, {-2, most});
  check_overflow(delta("X"), Type::Byte, {100, -100});
}

TEST_CASE_FIXTURE(Series, "running values pass over nulls and keep NaN") {
  CHECK(longs(cum_prod("X"), {null, 2, null, -3}) == "null, 2, 2, -6");
  CHECK(doubles(cum_min("X"), {2, not_a_number, 1}) == "2.0, NaN, NaN");
  CHECK(doubles(forward_fill("X"), {null, not_a_number, null, 1}) == "null, NaN, NaN, 1.0");
  CHECK(longs(cum_count_where("X", {"X != 0", "6 % X == 0"}), {0, 3, 4, 2}) == "0, 1, 1, 2");
  const Instant start(1s);
  CHECK(text_of(result(delta("X"), Type::Instant, {start, start + 5ns})) == "null, 5");
}

TEST_CASE_FIXTURE(Series, "the bounds of a window") {
  const Row values{1, 2, null, 4};
  CHECK(longs(rolling_group_tick("X", 2), values) == "[1], [1, 2], [2, null], [null, 4]");
  CHECK(longs(rolling_group_tick("X", 0, 2), values) == "[2, null], [null, 4], [4], []");
  CHECK(longs(rolling_sum_tick("X", 2, -1), values) == "null, 1, 2, null");
  CHECK(longs(rolling_count_tick("X", most, most), values) == "3, 3, 3, 3");
  CHECK(longs(rolling_sum_time("T", "X", 5ns), {1, 2, 4, 8, 16}, {0, 5, null, 5, 11}) ==
        "1, 11, null, 11, 16");
  CHECK(longs(rolling_sum_time("T", "X", Duration::max(), Duration::max()), {1, 2, 4},
              {-most, 0, most}) == "3, 7, 6");
}

TEST_CASE_FIXTURE(Series, "exponential weights") {
  const double past = std::exp(-0.5);
  CHECK(last(ema_tick(2, "X"), {4, 10}) == doctest::Approx(4 * past + 10 * (1 - past)));
  CHECK(last(ems_time("T", 10ns, "X"), {4, null, 10}, {0, 3, 5}) == doctest::Approx(4 * past + 10));
  CHECK(doubles(ems_time("T", 10ns, "X"), {4, 1, 8}, {0, 0, 0}) == "4.0, 4.0, 4.0");
  CHECK(longs(ems_time("T", 10ns, "X"), {4, 1, 8}, {0, 0, 0}) == "4.0, 5.0, 13.0");
  CHECK(doubles(emstd_tick(2, "X", {.on_null = BadDataBehavior::Reset}), {null, 4, 4, null}) ==
        "NaN, NaN, 0.0, NaN");
  CHECK(doubles(ema_time("T", 10ns, "X"), {4, infinity, 9}, {0, 0, null}) == "4.0, 4.0, 4.0");
  check_error(ErrorKind::Evaluation, "column 'X' holds a null, and on_null is \"throw\"",
              [&] { doubles(ema_tick(2, "X", {.on_null = BadDataBehavior::Throw}), {1, null}); });
}

TEST_CASE_FIXTURE(ManualGraph, "a time that runs backwards names the values and the mend") {
  for (const UpdateByOperation& op : {rolling_avg_time("T", "X", 1s), ema_time("T", 1s, "X")}) {
    // It comes by an appended row, and then by a modified one.
    for (const int id : {9, 2}) {
      const InputTable input = graph.input_table(
          {{"Id", Type::Int}, {"Sym", Type::String}, {"T", Type::Instant}, {"X", Type::Int}}, "Id");
      const Table result = input.table().update_by({op}, "Sym");
      input.add({{0, "a", Instant(7s), 1}, {1, "b", Instant(1s), 1}, {2, "a", Instant(7s), 1}});
      graph.step();
      CHECK(result.snapshot().size() == 3);
      input.add({{id, "a", Instant(6s), 1}});
      graph.step();
      check_error(ErrorKind::Evaluation,
                  "the time in column 'T' runs backwards within a group, from 1970-01-01T00:00:07Z "
                  "to 1970-01-01T00:00:06Z; sort by it first",
                  [&] { (void)result.snapshot(); });
    }
  }
}

TEST_CASE_FIXTURE(ManualGraph, "mistaken operations are refused") {
  const Table table = runtime.empty_table(1).update({"X = 1.5", "S = `a`", "T = ii", "U = ii"});
  const auto refuses = [&](ErrorKind kind, const std::string& words, const Ops& ops) {
    check_error(kind, words, [&] { (void)table.update_by(ops); });
  };
  refuses(ErrorKind::UnknownName, "did you mean 'cum_sum'?", {{"cumsum", Value("X")}});
  refuses(ErrorKind::TypeMismatch, "cum_sum: column 'S' is string", {cum_sum("S")});
  refuses(ErrorKind::TypeMismatch, "column 'S' is string", {rolling_wavg_tick("S", "X", 2)});
  refuses(ErrorKind::TypeMismatch, "the time column 'X' is double", {ema_time("X", 1s, "T")});
  refuses(ErrorKind::InvalidArgument, "two results are named 'X'", {cum_sum("X"), cum_min("X")});
  refuses(ErrorKind::InvalidArgument, "this has 'T' and 'U'",
          {ema_time("T", 1s, "A = X"), rolling_sum_time("U", "B = X", 1s)});
  refuses(ErrorKind::InvalidArgument, "ends before it starts", {rolling_sum_tick("X", 1, -2)});
  refuses(ErrorKind::InvalidArgument, "ends before it starts", {rolling_sum_time("T", "X", -1s)});
  refuses(ErrorKind::InvalidArgument, "decay_ticks must be above 0", {ema_tick(0, "X")});
  refuses(ErrorKind::InvalidArgument, "other values on every read",
          {cum_count_where("N", "random() > 0.5")});
  refuses(ErrorKind::InvalidArgument, "ops gives no column", {});
}

TEST_CASE_FIXTURE(ManualGraph, "a result is append-only unless a window looks ahead") {
  const Table rows = graph.input_table({{"T", Type::Long}, {"X", Type::Long}}).table();
  CHECK(rows.update_by({cum_sum("X"), rolling_sum_tick("T", 3)}).is_append_only());
  CHECK(rows.update_by({rolling_sum_time("T", "X", 1s, -1ns)}).is_append_only());
  CHECK_FALSE(rows.update_by({rolling_sum_tick("X", 3, 1)}).is_append_only());
  CHECK_FALSE(rows.update_by({rolling_sum_time("T", "X", 1s)}).is_append_only());
}

TEST_CASE_FIXTURE(Counted, "an append reads only its own rows") {
  const Table result = table.update_by({rolling_sum_time("Id", "A = X", 5000ns, 3ns)});
  input.add({{size, 1}, {size + 1, 1}});
  CHECK(reads_of_step() == 2);
}

TEST_CASE_FIXTURE(Counted, "a change reads only the windows around it") {
  const Table result = table.update_by({rolling_sum_time("Id", "A = X", 10ns)});
  input.remove({{0}, {1}, {9000}});
  input.add({{5000, 100}, {size, 1}});
  CHECK(reads_of_step() < 100);
  CHECK(text_of(result.where("Id in 2, 5010, 5011").view("A")) == "2, 133, 39");
}

TEST_CASE_FIXTURE(Counted, "a change reads only the later rows of a running value") {
  const Table result = table.update_by({cum_max("A = X")});
  input.add({{size - 100, 50}});
  CHECK(reads_of_step() < 200);
  CHECK(result.where("A == 50").size() == 100);
}

TEST_CASE("waves and threads leave no mark on a large table") {
  Runtime runtime;
  // Group g has the values g, g + 300, ..., with a null time in place of every 1000th row.
  const Table result =
      runtime.empty_table(300'000)
          .update({"Key = `k` + ii % 300", "X = ii", "T = ii % 1000 == 0 ? null : ii"})
          .update_by({rolling_avg_tick("Mean = X", 3, 2), cum_sum("Sum = X"),
                      rolling_count_time("T", "Count = X", 600ns), delta("Step = X"),
                      forward_fill("Same = Key")},
                     "Key");
  CHECK(result
            .where({"X >= 600", "X < 299400", "Mean == X", "Step == 300", "Same == Key",
                    "Sum == (X % 300 + X) * ((X - X % 300) / 300 + 1) / 2",
                    "Count == (T == null ? null : X % 1000 == 300 || X % 1000 == 600 ? 2 : 3)"})
            .size() == 298'800);
}

TEST_CASE_FIXTURE(ManualGraph, "rows and groups that have left are freed") {
  const Publisher source = graph.publisher({{"Sym", Type::String}, {"T", Type::Long}});
  const Ops ops{rolling_avg_time("T", "A = T", 50ns), cum_sum("B = T"),
                rolling_group_tick("C = Sym", 2)};
  const Table recent = source.table().tail(300);
  const std::array tables{recent.update_by(ops), recent.update_by(ops, "Sym"),
                          source.table().update_by(ops, "Sym")};
  // Dictionaries are still filling in the first third.
  std::array<std::size_t, 3> peaks{};
  constexpr int cycles = 900;
  for (int cycle = 0; cycle < cycles; ++cycle) {
    std::vector<Row> rows(100);
    std::ranges::generate(rows, [time = 100 * cycle]() mutable {
      ++time;
      return Row{fmt::format("order-{:09}", time / 2), time};
    });
    source.add(rows);
    graph.step();
    std::size_t& peak = peaks[3 * cycle / cycles];
    peak = std::max(peak, runtime.memory().bytes);
  }
  CHECK(tables[1].snapshot().size() == 300);
  CHECK(peaks[2] < peaks[1] * 11 / 10);
}

} // namespace tickgraph::harness
