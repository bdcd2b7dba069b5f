#include "tests/storage/every_type.hpp"

#include <tickgraph/arrow.hpp>
#include <tickgraph/error.hpp>

#include <doctest/doctest.h>

#include <cstring>

namespace tickgraph::testing {
namespace {

struct Exported {
  explicit Exported(const Batch& batch) {
    export_schema(batch.schema(), &schema);
    export_batch(batch, &array);
  }
  Exported(const Exported&) = delete;
  Exported& operator=(const Exported&) = delete;
  ~Exported() {
    schema.release(&schema);
    array.release(&array);
  }

  ArrowSchema schema{};
  ArrowArray array{};
};

/// Imports the first `rows` values of a column whose buffers are read as another `format`.
template <class T> Column import_as(const char* format, const std::vector<T>& cells, int rows) {
  Exported exported(Batch({Column("X", cells)}));
  exported.schema.children[0]->format = format;
  exported.array.length = rows;
  return import_batch(exported.schema, exported.array).column("X");
}

template <class T> Value first_as(const char* format, const std::vector<T>& cells) {
  return import_as(format, cells, 1).values().at(0);
}

using Longs = std::vector<std::int64_t>;

TEST_CASE("every type goes through Arrow and back, also from an offset") {
  const Batch batch = every_type(true);
  Exported exported(batch);
  const Batch back = import_batch(exported.schema, exported.array);
  CHECK(back.schema() == batch.schema());
  CHECK(back.rows() == batch.rows());

  exported.array.offset = 1;
  exported.array.length = 2;
  CHECK(import_batch(exported.schema, exported.array).rows() == batch.slice(1, 2).rows());

  const Exported empty(batch.slice(0, 0));
  CHECK(import_batch(empty.schema, empty.array).size() == 0);
}

TEST_CASE("Arrow types that we lack are converted exactly") {
  const Longs ones = {-1};
  CHECK(first_as("C", ones) == Value(255));
  CHECK(first_as("S", ones) == Value(65535));
  CHECK(first_as("I", ones) == Value(4294967295L));
  CHECK(first_as("e", Longs{0xc100}) == Value(-2.5));
  CHECK(first_as("d:20,2", Longs{-1234, -1}) == Value(-12.34));
  CHECK(first_as("d:38,18", Longs{1'500'000'000'000'000'000, 0}) == Value(1.5));
  CHECK(first_as("d:40,0,256", Longs{7, 0, 0, 0}) == Value(7));
  CHECK(first_as("d:9,1,32", ones) == Value(-0.1));
  CHECK(first_as("tss:", ones).to_string() == "1969-12-31T23:59:59Z");
  CHECK(first_as("tsm:Europe/Paris", ones).to_string() == "1969-12-31T23:59:59.999Z");
  CHECK(first_as("tDu", ones) == Value(Duration(-1000)));
  CHECK(first_as("tts", Longs{61}).to_string() == "00:01:01");
  CHECK(first_as("tdm", Longs{-86'400'000}).to_string() == "1969-12-31");
  CHECK(first_as("w:2", ones) == Value::bytes("\xff\xff"));
  CHECK(first_as("vu", std::vector<std::int32_t>{2, 'h' + 256 * 'i', 0, 0}) == Value("hi"));
}

TEST_CASE("what no column can hold is an error that names the place") {
  using doctest::Contains;
  CHECK_THROWS_WITH(import_as("L", Longs{1, -1}, 2),
                    "column 'X', row 2: 18446744073709551615 is too large for a long");
  CHECK_THROWS_WITH(first_as("tss:", Longs{10'000'000'000}), Contains("outside the years"));
  CHECK_THROWS_WITH(first_as("d:20,2", Longs{1'234'567'890'123'456'789, 0}), Contains("15 digits"));
  CHECK_THROWS_WITH(first_as("d:38,0", Longs{0, 1}), Contains("too large for a long"));
  CHECK_THROWS_WITH(first_as("+s", Longs{0}), "column 'X': no column type holds a struct");
  CHECK_THROWS_WITH(first_as("u", std::vector<std::string>{"\xff"}), Contains("not UTF-8"));
}

TEST_CASE("dictionary arrays are decoded, and their codes checked") {
  const Exported entries(Batch({{"E", Type::String}}, {{"a"}, {nullptr}, {"b"}}));
  const auto decode = [&](const std::vector<Row>& codes) {
    Exported exported(Batch({{"X", Type::Byte}}, codes));
    exported.schema.children[0]->dictionary = entries.schema.children[0];
    exported.array.children[0]->dictionary = entries.array.children[0];
    return import_batch(exported.schema, exported.array).column("X").values();
  };
  CHECK(decode({{2}, {nullptr}, {1}, {0}}) == Row{"b", nullptr, nullptr, "a"});
  CHECK_THROWS_WITH(decode({{0}, {3}}), "column 'X', row 2: the code is not in its dictionary");
}

TEST_CASE("text that an importer refused is refused again") {
  const Exported bad(Batch({{"S", Type::String}}, {{"\xff"}}));
  const Exported good(Batch({{"S", Type::String}}, {{"a"}}));
  ArrowImporter importer(good.schema);
  for (int round = 0; round < 2; ++round) {
    CHECK_THROWS_WITH(importer.add(bad.array), doctest::Contains("not UTF-8"));
    importer.add(good.array);
  }
  CHECK(importer.take_all().column("S").values() == Row{"a", "a"});
}

TEST_CASE("an importer makes whole blocks of small record batches") {
  std::vector<Row> rows(1000, {"x"});
  rows[999] = {nullptr};
  const Exported exported(Batch({{"S", Type::String}}, rows));
  ArrowImporter importer(exported.schema);
  for (int count = 0; count < 9; ++count) {
    importer.add(exported.array);
  }
  const Column blocks = importer.take_blocks().column("S");
  const Column rest = importer.take_all().column("S");
  CHECK(blocks.size() == 2 * block_rows);
  CHECK(rest.size() == 9000 - 2 * block_rows);
  CHECK(blocks.chunks()[1].whole_buffer() != nullptr);
  CHECK(blocks.chunks()[0].dictionary() == rest.chunks()[0].dictionary());
  CHECK(blocks.slice(4998, 3).values() == Row{"x", nullptr, "x"});
}

TEST_CASE("interning stops after two million entries that do not repeat") {
  Longs keys(1 << 16);
  Exported exported(Batch({Column("K", keys)}));
  exported.schema.children[0]->format = "w:8";
  exported.array.children[0]->buffers[1] = keys.data();
  ArrowImporter importer(exported.schema);
  std::int64_t next = 0;
  for (int batch = 0; batch < 34; ++batch) {
    for (std::int64_t& key : keys) {
      key = next++;
    }
    importer.add(exported.array);
    const Chunk last = importer.take_blocks().column("K").chunks().back();
    CHECK(last.dictionary()->is_distinct() == (batch < 32));
    CHECK(std::memcmp(last.text(block_rows - 1).data(), &keys.back(), 8) == 0);
  }
}

} // namespace
} // namespace tickgraph::testing
