#include "tests/connectors/reading.hpp"

namespace tickgraph::testing {
namespace {

std::string read(const std::string& name, const ParquetOptions& options = {}) {
  return summary(*open_parquet(shared_data / "parquet" / name, options));
}

TEST_CASE("a large Parquet file becomes a table with one dictionary") {
  std::vector<std::string> symbols(200'000);
  for (std::size_t row = 0; row < symbols.size(); ++row) {
    symbols[row] = std::to_string(row / 1000);
  }
  const Scratch scratch;
  write_parquet(Batch({Column("Trade Sym", symbols)}), scratch / "a.parquet");
  Runtime runtime;
  const Column column = read_file(runtime, scratch / "a.parquet").snapshot().column("Trade_Sym");
  CHECK(column.values() == std::vector<Value>(symbols.begin(), symbols.end()));
  CHECK(column.chunks().front().dictionary() == column.chunks().back().dictionary());
}

TEST_CASE("Parquet files of other writers" * needs_shared_data()) {
  CHECK(read("list_columns.parquet") ==
        "int64_list long[], utf8_list string[] | [1, 2, 3], [abc, efg, hij] | [null, 1], null"
        " | [4], [efg, null, hij, xyz]");
  for (const char* name :
       {"int32_decimal.parquet", "fixed_length_decimal.parquet", "byte_array_decimal.parquet"}) {
    CHECK(read(name).starts_with("value double | 1.0 | 2.0 |"));
  }
  CHECK(read("alltypes_plain.parquet", {{"timestamp_col", "id"}})
            .starts_with("id int, timestamp_col instant | 4, 2009-03-01T00:00:00Z |"));
}

TEST_CASE("a Parquet value that no column holds is refused, not wrapped" * needs_shared_data()) {
  CHECK_THROWS_WITH(read("int96_from_spark.parquet"),
                    doctest::Contains("column 'a', row 3: the time is outside the years"));
  CHECK_THROWS_WITH(read("signs.parquet"), doctest::Contains("column 'unsigned_int64', row"));
  CHECK(read("signs.parquet", {{"unsigned_int32"}}).ends_with("| 4294967295"));
}

} // namespace
} // namespace tickgraph::testing
