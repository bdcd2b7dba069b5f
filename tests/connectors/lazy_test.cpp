#include "tests/connectors/reading.hpp"
#include "tests/connectors/writing.hpp"
#include "tests/harness/fixtures.hpp"

#include <thread>

namespace tickgraph::testing {
namespace {

using harness::check_error;
using harness::text_of;

struct Files {
  Batch rows(std::int64_t size, const Expressions& columns) {
    return runtime.empty_table(size).update(columns).snapshot().batch();
  }

  Table open(const std::filesystem::path& path, const ParquetOptions& options = {}) {
    return read_parquet(runtime, path, options);
  }

  Scratch scratch;
  Runtime runtime{{.threads = 2}};
};

template <class Action> double share_read(const std::filesystem::path& file, const Action& action) {
  const std::size_t before = bytes_read();
  action();
  return static_cast<double>(bytes_read() - before) / static_cast<double>(file_size(file));
}

TEST_CASE_FIXTURE(Files, "only the columns and row groups that a query needs are read") {
  const auto file = write_as(scratch / "a.parquet", rows(1'000'000, {"X = ii", "Y = ii * 2"}),
                             {.group_rows = 10'000, .dictionaries = false});
  const double selective = share_read(file, [&] {
    CHECK(text_of(open(file).where("X >= 420000 && X < 420003")) ==
          "420000 840000, 420001 840002, 420002 840004");
  });
  // The footer comes on top of the hundredth.
  CHECK(selective > 0.009);
  CHECK(selective < 0.016);
  const double one_column =
      share_read(file, [&] { CHECK(text_of(open(file).view("X").sum_by()) == "499999500000"); });
  CHECK(one_column == doctest::Approx(0.5).epsilon(0.02));
}

TEST_CASE_FIXTURE(
    Files, "a scan keeps little of a large file, and a sort does not read it over and over") {
  const auto file =
      write_as(scratch / "a.parquet", rows(1'500'000, {"X = ii", "R = (ii * 7919) % 1500000"}),
               {.group_rows = 300'000, .dictionaries = false});
  const Table table = open(file, {.cache_bytes = 1 << 20});
  const Table total = table.where("R % 2 == 0").view("X").sum_by();
  CHECK(text_of(total) == "562499250000");
  CHECK(runtime.memory().bytes < file_size(file) / 4);

  const double sorting = share_read(file, [&] {
    CHECK(text_of(table.sort("R").view("Z = X * 7919 % 1500000 - ii").abs_sum_by()) == "0");
  });
  CHECK(sorting < 3);
}

TEST_CASE_FIXTURE(Files, "a file larger than the memory limit is filtered and summed") {
  const auto file = write_as(scratch / "a.parquet", rows(2'000'000, "X = ii"),
                             {.group_rows = 2'000'000, .dictionaries = false});
  Runtime small({.threads = 2, .memory_limit = file_size(file) / 2});
  CHECK(text_of(read_parquet(small, file).where("X % 2 == 1").sum_by()) == "1000000000000");
}

TEST_CASE_FIXTURE(Files, "a file reads the same in any order, whatever its encodings") {
  const Batch expected =
      rows(150'000, {"Few = ii % 7 == 0 ? null : `s` + ii % 5", "Many = `m` + ii",
                     "N = ii % 11 == 0 ? NULL_LONG : ii", "R = ii * 7919 % 150000"});
  const auto total = [](const Table& table) {
    return text_of(
        table
            .view("H = (ii % 1000) * (replaceIfNull(N, 1L) + Many.length() + "
                  "parseLong(Many.substring(1)) + (Few == `s1` ? 3 : isNull(Few) ? 5 : 0))")
            .sum_by());
  };
  const Table memory = runtime.new_table(expected);
  for (const Layout& layout : {Layout{.group_rows = 70'001}, Layout{.group_rows = 9'000},
                               Layout{.group_rows = 150'000, .dictionary_bytes = 50'000}}) {
    const auto file = write_as(scratch / "a.parquet", expected, layout);
    const Table lazy = open(file, {.cache_bytes = 0});
    CHECK(total(lazy) == total(memory));
    CHECK(total(lazy.where("R % 3 == 0")) == total(memory.where("R % 3 == 0")));
    CHECK(total(lazy.sort("R")) == total(memory.sort("R")));
    CHECK(total(open(file)) == total(memory));
  }
}

TEST_CASE_FIXTURE(Files, "a snapshot of a filter decodes each row group once, and keeps none") {
  const Batch all = rows(400'000, {"X = ii", "N = ii % 3 == 0 ? NULL_LONG : ii", "D = ii * 0.5",
                                   "S = ii % 5 == 0 ? null : `s` + ii % 6000"});
  const auto file = write_as(scratch / "a.parquet", all, {.group_rows = 130'001});
  const std::size_t before = runtime.memory().bytes;
  const Table half = open(file).where("ii % 2 == 1");
  CHECK(share_read(file, [&] { (void)half.snapshot().batch(); }) < 1.05);
  CHECK(runtime.memory().bytes < before + all.size() * sizeof(std::int64_t) / 2);
  CHECK((half.snapshot().batch().rows() ==
         runtime.new_table(all).where("ii % 2 == 1").snapshot().batch().rows()));
}

TEST_CASE_FIXTURE(Files, "a snapshot reads what a scan left in the cache before it evicts that") {
  const auto file = write_as(scratch / "a.parquet", rows(2'000'000, "X = ii"),
                             {.group_rows = 200'000, .dictionaries = false});
  Runtime alone({.threads = 1});
  const Table table = read_parquet(alone, file, {.cache_bytes = 14'000'000});
  CHECK(text_of(table.sum_by()) == "1999999000000");
  CHECK(share_read(file, [&] { (void)table.snapshot().batch(); }) < 0.25);
}

TEST_CASE_FIXTURE(Files, "a column that cannot be held is named when it is used, and only then") {
  const auto file = write_as(scratch / "a.parquet", rows(3, {"X = ii", "U = 1 - ii"}),
                             {.group_rows = 2, .unsigned_columns = {"U"}, .has_struct = true});
  const Table table = open(file);
  CHECK(text_of(table.where("X > 0").view("X")) == "1, 2");
  CHECK(text_of(table.head(2).view("U")) == "1, 0");
  check_error(ErrorKind::BadInput, "column 'Nested': no column type holds a struct",
              [&] { (void)table.snapshot().batch(); });
  check_error(ErrorKind::BadInput, "column 'U', row 3: 18446744073709551615 is too large",
              [&] { (void)table.where("U > 5"); });
}

TEST_CASE_FIXTURE(Files, "a file that changes or vanishes gives an error, and no other rows") {
  const auto file = write_as(scratch / "a.parquet", rows(200, {"X = ii", "S = `a` + ii"}));
  const Table table = open(file);
  const Table loaded = table.view("X").head(2).select();
  std::string words = "has changed since it was opened";
  SUBCASE("rewritten in place, with its size and time") {
    const auto time = last_write_time(file);
    // Longer than a tick of the clock that stamps files.
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    write_as(file, rows(200, {"X = ii + 1", "S = `b` + ii"}));
    last_write_time(file, time);
  }
  SUBCASE("replaced by its own rows") {
    write_file(open(file).where("X > 197").snapshot().batch(), file);
    CHECK(text_of(open(file)) == "198 a198, 199 a199");
  }
  SUBCASE("cut short") { resize_file(file, 10); }
  SUBCASE("removed") {
    std::filesystem::remove(file);
    words = "has vanished since it was opened";
  }
  check_error(ErrorKind::BadInput, "a.parquet: the file " + words,
              [&] { (void)table.tail(1).view("X").select(); });
  check_error(ErrorKind::BadInput, words, [&] { (void)table.where("S.endsWith(`7`)"); });
  CHECK(text_of(loaded) == "0, 1");
}

TEST_CASE_FIXTURE(Files, "a folder's digits fill a column that other files have as text") {
  write_as(scratch / "d/K=1/a.parquet", rows(1, {"K = `1`", "X = 1L"}));
  write_as(scratch / "d/K=2/a.parquet", rows(1, "X = 2L"));
  CHECK(summary(*open_file(scratch / "d")) == "K string, X long | <1>, 1 | <2>, 2");
}

TEST_CASE_FIXTURE(Files, "folders named key=value are columns") {
  const std::string first = "d/Day=2024-01-02/Zip=007/N=-1/Trade Sym=a%2Fb/";
  const std::string second = "d/Day=2024-01-03/Zip=10/N=__HIVE_DEFAULT_PARTITION__/Trade Sym=é/";
  write_as(scratch / (first + "b.parquet"), rows(1, "X = 2L"));
  write_as(scratch / (first + "a.parquet"), rows(1, "X = 1L"));
  write_as(scratch / (second + "000000_0"), rows(1, {"Y = `new`", "X = 3L"}));
  write_as(scratch / "d/_temporary/c.parquet", rows(1, "X = 9L"));
  scratch.write("d/_SUCCESS", "");
  scratch.write("d/_try=1.parquet", "");
  scratch.write("d/notes.md", "");
  CHECK(summary(*open_file(scratch / "d")) ==
        "X long, Y string, Day date, Zip string, N long, Trade_Sym string"
        " | 1, null, 2024-01-02, <007>, -1, <a/b> | 2, null, 2024-01-02, <007>, -1, <a/b>"
        " | 3, <new>, 2024-01-03, <10>, null, <é>");
  CHECK(text_of(open(scratch / "d", {{"N", "X"}})) == "1 -1, 2 -1, 3 null");

  write_as(scratch / (second + "c.parquet"), rows(1, "X = `text`"));
  const Table mixed = open(scratch / "d");
  CHECK(mixed.where("N == -1").size() == 2);
  check_error(ErrorKind::BadInput, "column 'X': it is string in",
              [&] { (void)mixed.where("X > 0"); });

  write_as(scratch / "d/stray.parquet", rows(1, "X = 1L"));
  check_error(ErrorKind::BadInput, "stray.parquet is not partitioned by the same keys",
              [&] { open(scratch / "d"); });
  create_directory(scratch / "empty");
  check_error(ErrorKind::BadInput, "has no Parquet file", [&] { open(scratch / "empty"); });
}

TEST_CASE_FIXTURE(Files,
                  "a directory gives Parquet files of any name, in the order of their numbers") {
  int number = 0;
  for (const std::string name : {"9/000.0_0", "9/part-2.parq", "9/part-10.parquet.gzip",
                                 "9/part-011.parquet", "10/a.parquet"}) {
    write_as(scratch / ("d/" + name), rows(1, "X = " + std::to_string(++number)));
  }
  scratch.write("d/notes.md", "PAR");
  CHECK(text_of(open(scratch / "d")) == "1, 2, 3, 4, 5");
  scratch.write("d/cut.short", "PAR1");
  check_error(ErrorKind::BadInput, "cut.short", [&] { open(scratch / "d"); });

  write_as(scratch / "twice/k=1/k=2/a.parquet", rows(1, "X = 1"));
  check_error(ErrorKind::BadInput, "two of its folders name the key 'k'",
              [&] { open(scratch / "twice"); });
}

TEST_CASE_FIXTURE(Files, "lists of nulls take the type that other files give the column") {
  write_as(scratch / "d/a.parquet", rows(1, "X = 1"), {.has_null_lists = true});
  write_as(scratch / "d/b.parquet", rows(1, {"V = vec(5L, 6L)", "X = 2"}));
  write_as(scratch / "d/c.parquet", rows(1, "X = 3"), {.has_null_lists = true});
  CHECK(summary(*open_file(scratch / "d")) ==
        "V long[], X int | [null], 1 | [5, 6], 2 | [null], 3");
}

TEST_CASE_FIXTURE(Files, "rows picked from each group do not keep the file in memory") {
  const Batch all = rows(1'500'000, {"X = ii", "R = ii * 7919 % 1500000", "K = (int) (ii % 9973)"});
  const auto file = write_as(scratch / "a.parquet", all,
                             {.group_rows = 20'000, .dictionaries = false, .has_struct = true});
  const std::vector<std::function<Table(const Table&)>> pickers = {
      [](const Table& table) { return table.where("R < 20000").last_by("K"); },
      [](const Table& table) { return table.agg_by({agg::sorted_last("R", "X")}, "K"); },
      [](const Table& table) { return table.where("R < 50000").tail_by(2, "K"); }};
  const auto total = [](const Table& table) {
    return text_of(table.view("Y = X * (ii % 100)").sum_by());
  };
  for (const auto& pick : pickers) {
    Runtime own({.threads = 2});
    const Table lazy = read_parquet(own, file, {.cache_bytes = 0});
    const Table picked = pick(lazy);
    const std::size_t before = own.memory().bytes;
    CHECK(total(picked) == total(pick(runtime.new_table(all))));
    CHECK(own.memory().bytes < before + all.size() * sizeof(std::int64_t) / 4);
    CHECK(share_read(file, [&] { total(picked); }) < 0.001);
  }
}

TEST_CASE_FIXTURE(Files, "a file with no rows, and a table that outlives its runtime") {
  CHECK(open(write_as(scratch / "a.parquet", rows(0, "X = ii"))).where("X > 0").size() == 0);
  const Snapshot kept = [&] {
    Runtime brief;
    return brief.new_table(*open_parquet(write_as(scratch / "b.parquet", rows(1000, "X = ii"))))
        .snapshot();
  }();
  CHECK(kept.column("X").values().back() == 999);
}

} // namespace
} // namespace tickgraph::testing
