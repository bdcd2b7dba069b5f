#include "tests/connectors/reading.hpp"
#include "tests/connectors/writing.hpp"
#include "tests/harness/fixtures.hpp"

#include <tickgraph/data_index.hpp>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <cmath>

namespace tickgraph::testing {
namespace {

using harness::text_of;

/// A runtime with a trace, and a file of ten row groups of 100 rows.
struct Traced {
  explicit Traced(const std::string& setting = "", const std::string& value = "true")
      : runtime([&] {
          RuntimeOptions options{.trace = {.file = scratch / "trace.jsonl"}};
          if (!setting.empty()) {
            options.settings.set("QueryTable." + setting, value);
          }
          return options;
        }()) {}

  Table file(const Table& rows, const Layout& layout = {}) {
    const std::string name = fmt::format("{}.parquet", ++files);
    return read_file(runtime, write_as(scratch / name, rows.snapshot().batch(), layout));
  }

  /// The records since the last call, as "technique rows_in>rows_out rows_to_test read/skipped".
  std::string news() {
    runtime.flush_trace();
    std::string text;
    std::ifstream lines(scratch / "trace.jsonl");
    std::size_t count = 0;
    for (std::string line; std::getline(lines, line);) {
      const auto record = nlohmann::json::parse(line);
      const auto number = [&](const char* name) { return record[name].get<int>(); };
      if (record["event"] == "pushdown" && ++count > seen) {
        text += fmt::format("{}{} {}>{} {} {}/{}", text.empty() ? "" : ", ",
                            record["technique"].get<std::string>(), number("rows_in"),
                            number("rows_out"), number("rows_to_test"), number("row_groups_read"),
                            number("row_groups_skipped"));
      }
    }
    seen = count;
    return text;
  }

  std::string skips(const Table& table, const Expressions& filters, std::size_t rows) {
    CHECK(table.where(filters).size() == rows);
    return news();
  }

  Scratch scratch;
  Runtime runtime;
  /// Each row group of `Sym` has "a" and "z", so only its dictionary tells what else.
  Table rows = runtime.empty_table(1000).update(
      {"X = ii", "D = ii * 0.5",
       "Sym = ii % 100 == 0 ? `a` : ii % 100 == 1 ? `z` : `m` + (int) (ii / 100)"});
  int files = 0;
  std::size_t seen = 0;
};

TEST_CASE_FIXTURE(Traced, "every comparison prunes by statistics") {
  const Table table = file(rows, {.dictionaries = false});
  CHECK(skips(table, "X == 250", 1) == "statistics 1000>100 100 1/9");
  CHECK(skips(table, "X != 250", 999) == "statistics 1000>1000 100 10/0");
  CHECK(skips(table, "X < 200", 200) == "statistics 1000>200 0 2/8");
  CHECK(skips(table, "X <= 200", 201) == "statistics 1000>300 100 3/7");
  CHECK(skips(table, "899.5 < X", 100) == "statistics 1000>100 0 1/9");
  CHECK(skips(table, "D >= 450", 100) == "statistics 1000>100 100 1/9");
  CHECK(skips(table, "X in 1, 2, 3, 4, 5, 6, 7, 999", 8) == "statistics 1000>200 200 2/8");
  CHECK(skips(table, "X < 50 || !(D < 475)", 100) == "statistics 1000>1000 1000 10/0");
  CHECK(skips(table, "X < 50 || D >= 475", 100) == "statistics 1000>200 200 2/8");
  CHECK(skips(table, {"X % 2 == 0", "X > 949 && D * 2 == X"}, 25) == "statistics 1000>100 100 1/9");
  CHECK(skips(table, "isNull(X)", 0) == "statistics 1000>0 0 0/10");
  CHECK(skips(table.rename_columns("Y = X").view("Z = Y"), "Z == 5", 1) ==
        "statistics 1000>100 100 1/9");
}

TEST_CASE_FIXTURE(Traced, "shortened statistics of text still prune") {
  const Table table = file(rows.view("T = `` + (100 + (int) (X / 100)) + `-suffix-`"),
                           {.dictionaries = false, .truncates = true});
  // Whole statistics would have settled it with no row to test.
  CHECK(skips(table, "T == `103-suffix-`", 100) == "statistics 1000>100 100 1/9");
}

TEST_CASE_FIXTURE(Traced, "dictionaries decide any formula of one column") {
  const Table table = file(rows, {.statistics = false});
  CHECK(skips(table, "Sym.endsWith(`3`)", 98) == "dictionary 1000>100 100 1/9");
  CHECK(skips(table, "Sym != `q`", 1000) == "dictionary 1000>1000 0 10/0");
  CHECK(skips(file(rows.view("N = (int) (X / 100) * 2 + X % 2"), {.statistics = false}),
              "N * N == 9", 50) == "dictionary 1000>100 100 1/9");
}

TEST_CASE("a dictionary is tried only if it is small beside its candidate rows") {
  for (const auto& [threshold, expected] : {std::pair{"0.03", "dictionary 1000>100 100 1/9"},
                                            {"0.029", "dictionary 1000>1000 1000 10/0"},
                                            {"0", ""}}) {
    Traced traced("dictionaryForWhereThreshold", threshold);
    CHECK(traced.skips(traced.file(traced.rows, {.statistics = false}), "Sym == `m3`", 98) ==
          expected);
  }
}

TEST_CASE_FIXTURE(Traced, "sorted columns are searched") {
  const Table sorted = rows.sort_descending("D");
  CHECK(skips(sorted, "D >= 10 && D < 12", 4) == "sorted_column 1000>4 0 0/0");
  CHECK(skips(sorted.where("X % 2 == 0").rename_columns("E = D"), "E != 5", 499) ==
        "sorted_column 500>499 0 0/0");
  CHECK(skips(sorted, "X == 5", 1).empty());
  CHECK(skips(file(rows, {.sorted_by = "X"}), "X > 949", 50) ==
        "statistics 1000>100 100 1/9, sorted_row_group 100>50 0 1/0");

  const UpdateGraph graph = runtime.graph("main", {.clock = Clock::Manual});
  const InputTable input = graph.input_table(rows.schema());
  const Table ticking = input.table().sort("X").where("X < 10");
  input.add(rows.snapshot().batch());
  graph.step();
  CHECK(ticking.size() == 10);
  CHECK(news() == "sorted_column 1000>10 0 0/0");
}

TEST_CASE_FIXTURE(Traced, "filters are pushed into merged tables") {
  const Table merged = merge({file(rows, {.dictionaries = false}), rows, rows.sort("X")});
  CHECK(skips(merged, "X == 250", 3) ==
        "sorted_column 3000>2001 2000 10/0, statistics 2001>1101 1100 1/9");
}

TEST_CASE("each setting turns its technique off") {
  const auto skips = [](const std::string& setting) {
    Traced traced("disableWherePushdown" + setting);
    const Table merged = merge({traced.file(traced.rows), traced.rows.sort("Sym")});
    std::string names;
    const std::string news = traced.skips(merged, "Sym == `m3`", 196);
    for (const char* name : {"sorted_column", "statistics", "dictionary"}) {
      names += news.find(name) != std::string::npos ? std::string(name) + " " : "";
    }
    return names;
  };
  CHECK(skips("SortedColumn") == "statistics dictionary ");
  CHECK(skips("ParquetRowGroupMetadata") == "sorted_column dictionary ");
  CHECK(skips("Dictionary") == "sorted_column statistics ");
  CHECK(skips("MergedTables").empty());
}

TEST_CASE_FIXTURE(Traced, "partitions that a filter rules out are never opened") {
  for (const std::string day : {"2024-01-01", "2024-01-02", "2024-01-03"}) {
    write_as(scratch / ("days/Day=" + day + "/part.parquet"), rows.snapshot().batch(),
             {.dictionaries = false});
  }
  const Table table = read_file(runtime, scratch / "days");
  std::filesystem::remove(scratch / "days/Day=2024-01-01/part.parquet");
  CHECK(skips(table, {"X % 10 == 0", "Day > '2024-01-02'"}, 100) ==
        "partition 3000>1000 1000 10/20");
}

TEST_CASE_FIXTURE(Traced, "nothing is pushed across a serial filter or ahead of a barrier") {
  std::atomic<int> calls = 0;
  runtime.register_function("seen",
                            per_value([&](std::int64_t) { return ++calls > 0; }, Purity::Impure));
  const Table table = file(rows, {.dictionaries = false});
  const auto calls_of = [&](const Expressions& filters) {
    calls = 0;
    CHECK(table.where(filters).size() == 1);
    return calls.load();
  };
  const Barrier barrier;
  CHECK(calls_of({"seen(X)", "X == 5"}) == 100);
  CHECK(calls_of({Filter("seen(X)").with_serial(), "X == 5"}) == 1000);
  CHECK(calls_of({"X < 150", Filter("seen(X)").with_serial(), "X == 5"}) == 150);
  CHECK(calls_of({Filter("seen(X)").with_declared_barriers(barrier),
                  Filter("X == 5").with_respected_barriers(barrier)}) == 1000);
  news();
  CHECK(skips(table, Filter("X == 5").with_serial(), 1).empty());
}

TEST_CASE_FIXTURE(Traced, "pushdown fails on no value that a guard keeps from a filter") {
  runtime.register_function("positive", per_value(
                                            [](std::int64_t number) {
                                              CHECK(number > 0);
                                              return true;
                                            },
                                            Purity::Pure));
  const Table table = file(rows.view("N = X % 3"));
  CHECK(table.where({"N != 0", "6 % N == 0"}).size() == 666);
  CHECK(table.where({"N != 0", "positive(N)"}).size() == 666);
  const Table indexed = table.select();
  const DataIndex index = data_index(indexed, "N");
  CHECK(indexed.where({"ii % 3 != 0", "positive(N)"}).size() == 666);
  CHECK_THROWS_WITH((void)table.where("6 % N == 0"), doctest::Contains("at row key 0"));
}

TEST_CASE_FIXTURE(Traced, "what statistics and dictionaries leave out is not lost") {
  const auto one_column = [&](Type type, const std::vector<Value>& values,
                              const Layout& layout = {}) {
    return file(runtime.new_table(Batch({Column::of("X", type, values)})), layout);
  };
  const Table with_nan = one_column(Type::Double, {4.0, std::nan("")});
  CHECK(text_of(with_nan.where("X != 4")) == "NaN");
  CHECK(text_of(with_nan.where("X == 4")) == "4.0");
  const Table with_null = one_column(Type::Long, {8, nullptr});
  CHECK(text_of(with_null.where("X != 8")) == "null");
  CHECK(text_of(with_null.where("X < 0")) == "null");

  std::vector<Value> letters(99, "a");
  letters[1] = "b";
  letters.emplace_back("z");
  const Table fallback =
      one_column(Type::String, letters, {.statistics = false, .dictionary_bytes = 8});
  news();
  CHECK(skips(fallback, "X == `z`", 1).empty());

  const Value bytes = Value::bytes({'\xff', '\0'});
  for (const bool dictionaries : {true, false}) {
    const Table table =
        one_column(Type::Bytes, {bytes, bytes, bytes}, {.dictionaries = dictionaries});
    CHECK(table.where("X == b", {{"b", bytes}}).size() == 3);
  }
}

} // namespace
} // namespace tickgraph::testing
