#include "storage/array_column.hpp"

#include <doctest/doctest.h>

namespace tickgraph {
namespace {

struct Columns {
  std::shared_ptr<MemoryBudget> budget = std::make_shared<MemoryBudget>(SIZE_MAX);
  std::shared_ptr<Recyclers> recyclers =
      std::make_shared<Recyclers>(Settings{}, block_shapes(), budget);
  MemoryAccount account{budget};
  MemoryAccount::Use use{&account};
};

void write(ArrayColumn& column, RowKey key, const Value& value, Cells cells = Cells::MaybeUsed) {
  column.write(Keys::range(key, 1), Chunk::of(column.type(), {&value, 1}), cells);
}

Value read(const ColumnSource& column, RowKey key, Version version = Version::Current) {
  return column.read(Keys::range(key, 1), version).value(0);
}

} // namespace

TEST_CASE_FIXTURE(Columns,
                  "the first write of a cycle saves the previous value, in a borrowed block") {
  ArrayColumn column(Type::Double, Layout::Dense, recyclers);
  const Recycler& pool = recyclers->dense().of(Element::Double);
  write(column, 7, nullptr, Cells::Unused);
  CHECK(pool.stats().borrows == 0);
  write(column, 7, 1.5);
  write(column, 7, 2.5);
  CHECK(read(column, 7) == 2.5);
  CHECK(read(column, 7, Version::Previous).is_null());
  column.end_cycle({});
  CHECK(read(column, 7, Version::Previous) == 2.5);
  CHECK(pool.stats() == PoolStats{.capacity = 1024, .held = 1, .borrows = 1, .misses = 1});
}

TEST_CASE_FIXTURE(Columns,
                  "a frozen column pins blocks, and a write copies only the one it touches") {
  const auto column = std::make_shared<ArrayColumn>(Type::Long, Layout::Dense, recyclers);
  for (RowKey block = 0; block < 50; ++block) {
    column->write(Keys::range(block * RowKey{block_rows}, block_rows),
                  Chunk::repeat(block, block_rows), Cells::Unused);
  }
  const std::size_t before = account.bytes();
  const ColumnPtr frozen = Freezer()(column);
  write(*column, 5000, -1);
  CHECK(read(*frozen, 5000) == 1);
  CHECK(read(*column, 5000) == -1);
  CHECK(account.bytes() - before < 2 * block_rows * sizeof(std::int64_t));
}

TEST_CASE_FIXTURE(Columns, "a sparse column gives its blocks and directory nodes back") {
  ArrayColumn column(Type::Int, Layout::Sparse, recyclers);
  const std::vector<RowKey> keys = {3, RowKey{1} << 30, RowKey{1} << 62};
  for (const RowKey key : keys) {
    write(column, key, 9, Cells::Unused);
  }
  CHECK(read(column, keys[2]) == 9);
  std::vector<std::uint64_t> numbers;
  list_blocks(RowSet::of(keys), numbers);
  column.end_cycle(thin_blocks(numbers, {}));
  CHECK(account.bytes() == 0);
  const std::array<std::int64_t, sparse_levels> nodes = {2, 3, 3};
  for (std::size_t level = 0; level < sparse_levels; ++level) {
    CHECK(recyclers->sparse_level(level).of(Element::Int).stats().held == nodes[level]);
    CHECK(recyclers->sparse_level(level).in_use->stats().held == nodes[level]);
  }
}

TEST_CASE_FIXTURE(Columns, "overwritten strings are freed, and the others stay right meanwhile") {
  ArrayColumn column(Type::String, Layout::Dense, recyclers);
  const std::vector<RowKey> keys = {0, 5000, 10'000, 15'000};
  for (const RowKey key : keys) {
    write(column, key, "first", Cells::Unused);
  }
  const auto text = [](int cycle) { return std::string(200, 'x') + std::to_string(cycle); };
  write(column, 0, text(0), Cells::Unused);
  std::size_t most = 0;
  for (int cycle = 1; cycle < 20'000; ++cycle) {
    write(column, 0, text(cycle));
    const Chunk previous = column.read(Keys(keys), Version::Previous);
    REQUIRE(previous.text(0) == text(cycle - 1));
    REQUIRE(previous.text(1 + static_cast<std::size_t>(cycle) % 3) == "first");
    column.end_cycle({});
    most = std::max(most, account.bytes());
  }
  CHECK(most < 1'000'000);
}

TEST_CASE_FIXTURE(Columns, "strings that never repeat stop being hashed, and read the same") {
  ArrayColumn column(Type::String, Layout::Dense, recyclers);
  constexpr RowKey rows = 40 * block_rows;
  for (RowKey first = 0; first < rows; first += block_rows) {
    std::vector<Value> values;
    for (RowKey key = first; key < first + RowKey{block_rows}; ++key) {
      values.emplace_back(std::to_string(key));
    }
    column.write(Keys::range(first, block_rows), Chunk::of(Type::String, values), Cells::Unused);
  }
  column.end_cycle({});
  write(column, rows - 2, "changed");
  CHECK_FALSE(column.read(Keys::range(rows - 1, 1), Version::Current).dictionary()->is_distinct());
  const std::vector<RowKey> keys = {rows - 1, 0, rows - 2, rows - 5000};
  const Chunk previous = column.read(Keys(keys), Version::Previous);
  for (std::size_t index = 0; index < keys.size(); ++index) {
    CHECK(previous.text(index) == std::to_string(keys[index]));
  }
  CHECK(read(column, rows - 2) == "changed");
}

} // namespace tickgraph
