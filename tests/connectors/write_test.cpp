#include "tests/connectors/reading.hpp"
#include "tests/storage/every_type.hpp"

#include <random>

namespace tickgraph::testing {
namespace {

namespace fs = std::filesystem;

Batch one_row() { return {{{"A", Type::Long}}, {{1}}}; }

void check_reads_back(const Batch& batch, BatchSource& source) {
  CHECK(source.schema() == batch.schema());
  CHECK(rows_of(source) == batch.rows());
}

TEST_CASE("Parquet keeps every type, and CSV every scalar once the types are named") {
  const Scratch scratch;
  write_file(every_type(true), scratch / "a.PARQUET");
  check_reads_back(every_type(true), *open_file(scratch / "a.PARQUET"));
  write_parquet(every_type(true).slice(0, 0), scratch / "none.parquet");
  check_reads_back(every_type(true).slice(0, 0), *open_parquet(scratch / "none.parquet"));

  const Batch scalars = every_type(false);
  CsvOptions options;
  for (const Field& field : scalars.schema()) {
    options.types[field.name] = field.type;
  }
  for (const char* name : {"a.csv", "a.tsv", "a.CSV.gz", "a.csv.zst", "a.csv.bz2"}) {
    write_file(scalars, scratch / name);
    check_reads_back(scalars, *open_csv(scratch / name, options));
  }
  CHECK(scratch.read("a.CSV.gz").starts_with("\x1f\x8b"));
  const Schema found = open_csv(scratch / "a.csv")->schema();
  for (const Type type : {Type::Bool, Type::Long, Type::Double, Type::String, Type::Instant,
                          Type::Date, Type::TimeOfDay, Type::Duration}) {
    CHECK(found[found.index_of("a_" + type.name())].type == type);
  }
}

TEST_CASE("ten thousand columns read back from every format") {
  std::vector<Column> columns;
  columns.reserve(10'000);
  while (columns.size() < 10'000) {
    columns.push_back(
        Column::of("C" + std::to_string(columns.size()), Type::Bool, {true, nullptr}));
  }
  const Batch wide(columns);
  const Scratch scratch;
  for (const char* name : {"a.csv", "a.jsonl", "a.parquet"}) {
    write_file(wide, scratch / name);
    check_reads_back(wide, *open_file(scratch / name));
  }
}

TEST_CASE("any text reads back from CSV as it was") {
  const std::vector<Value> pieces = {"",     "1",    "007", "1,5", "NA",   "NULL",      "\\N",
                                     "true", "'",    "=",   "-",   " ",    "\t",        "\n",
                                     "\r",   "\"",   ",",   ";",   "|",    "abc",       "Total",
                                     "é",    "9:30", "NaN", ".",   "PT1S", "2024-01-02"};
  const Scratch scratch;
  std::mt19937_64 random(1); // NOLINT(bugprone-random-generator-seed)
  for (int round = 0; round < 3000; ++round) {
    const Schema schema = round % 2 == 0 ? Schema{{"A", Type::String}}
                                         : Schema{{"A", Type::String}, {"B", Type::String}};
    std::vector<Row> rows(1 + random() % 5, Row(schema.size()));
    for (Row& row : rows) {
      for (Value& value : row) {
        std::string text;
        for (auto count = random() % 4; count > 0; --count) {
          value = text += pieces[random() % pieces.size()].as_string();
        }
      }
    }
    StagedFile file(scratch / "a.csv");
    write_file(Batch(schema, rows), file);
    INFO(scratch.read(file.create().filename()));
    CHECK_NOTHROW(check_reads_back(Batch(schema, rows), *open_csv(file.create())));
  }
}

TEST_CASE("text that a spreadsheet would run is written after an apostrophe") {
  const Scratch scratch;
  const Batch batch({{"T", Type::String}, {"N", Type::Long}},
                    {{"=1+1", -1}, {"@x", 2}, {"'tis", 3}, {"", nullptr}, {nullptr, nullptr}});
  write_csv(batch, scratch / "a.csv");
  CHECK(scratch.read("a.csv") == "T,N\n'=1+1,-1\n'@x,2\n'tis,3\n\"\",\nNULL,\n");
  write_csv(batch.slice(0, 2), scratch / "a.csv", {.bare_text = true});
  CHECK(scratch.read("a.csv") == "T,N\n=1+1,-1\n@x,2\n");
}

TEST_CASE("a failed write leaves the old file whole and nothing beside it") {
  const Scratch scratch;
  const fs::path path = scratch.write("a.csv", "old");
  CHECK_THROWS_WITH(write_csv(every_type(true), path), doctest::Contains("CSV holds no vectors"));
  {
    StagedFile abandoned(path);
    write_file(one_row(), abandoned);
  }
  CHECK(scratch.read("a.csv") == "old");
  CHECK(scratch.names() == std::set<std::string>{"a.csv"});
  CHECK_THROWS_WITH(StagedFile(scratch / "no/a.csv"), doctest::Contains("No such file"));
  CHECK_THROWS_WITH(StagedFile(path.parent_path()), doctest::Contains("not a regular file"));
}

TEST_CASE("a replaced file keeps its permissions and its links") {
  const Scratch scratch;
  constexpr auto private_file = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(scratch.write("a.csv", "old"), private_file);
  fs::create_symlink("a.csv", scratch / "link.csv");
  write_csv(one_row(), scratch / "link.csv");
  CHECK(scratch.read("a.csv") == "A\n1\n");
  CHECK(fs::status(scratch / "a.csv").permissions() == private_file);
}

TEST_CASE("a file that is cut short is an error") {
  const Scratch scratch;
  for (const std::string name : {"a.parquet", "a.csv.gz"}) {
    write_file(every_type(false), scratch / name);
    fs::resize_file(scratch / name, fs::file_size(scratch / name) / 2);
    CHECK_THROWS_WITH_AS(static_cast<void>(open_file(scratch / name)),
                         doctest::Contains(name.c_str()), Error);
  }
}

} // namespace
} // namespace tickgraph::testing
