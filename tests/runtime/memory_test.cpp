#include "tests/runtime/fixture.hpp"

#include <numeric>

namespace tickgraph::harness {
namespace {

const Schema id_schema = {{"Id", Type::Long}, {"Size", Type::Long}};

Batch rows_every(std::int64_t stride, std::int64_t count, std::int64_t size) {
  std::vector<std::int64_t> ids(static_cast<std::size_t>(count));
  std::ranges::generate(ids, [stride, next = -stride]() mutable { return next += stride; });
  return Batch({Column("Id", ids), Column("Size", std::vector(ids.size(), size))});
}

} // namespace

TEST_CASE_FIXTURE(Trades, "rounds of build, tick and release leave nothing behind") {
  const Publisher source = graph.publisher(trade_schema);
  const auto round = [&] {
    const LivenessBlock block;
    const Table result =
        source.table().where("Size > 0").update("X = Size").sum_by("Sym").sort("X").head(2);
    (void)result.listen([](const Update&) {});
    source.add({{"a", 1}, {"b", 2}});
    graph.step();
  };
  round();
  round();
  const MemoryStats first = runtime.memory();
  for (int count = 0; count < 300; ++count) {
    round();
  }
  CHECK(runtime.memory().actors == first.actors);
  CHECK(runtime.memory().bytes <= first.bytes + 1000);
}

TEST_CASE_FIXTURE(ManualGraph, "ever-new string keys hold flat memory") {
  const InputTable input = graph.input_table(trade_schema, "Sym");
  const std::array tables = {
      input.table().sum_by("Sym"), input.table().count_by("N", {"Sym", "Size"}),
      input.table().sort("Sym"), input.table().update("Upper = Sym.toUpperCase()")};
  std::array<std::size_t, 2> peaks{};
  constexpr int cycles = 1200;
  for (int cycle = 0; cycle < cycles; ++cycle) {
    std::vector<Row> added;
    std::vector<Row> removed;
    for (int row = 0; row < 100; ++row) {
      added.push_back({fmt::format("order-{:09}", 100 * (cycle + 10) + row), row});
      removed.push_back({fmt::format("order-{:09}", 100 * cycle + row)});
    }
    input.add(added);
    input.remove(removed);
    graph.step();
    std::size_t& peak = peaks[2 * cycle / cycles];
    peak = std::max(peak, runtime.memory().bytes);
  }
  CHECK(tables[0].size() == 1000);
  CHECK(peaks[1] < peaks[0] * 11 / 10);
}

TEST_CASE("steady cycles allocate no block for previous values, and a burst's blocks go again") {
  RuntimeOptions options{.scheduler_seed = 1};
  options.settings.set("sparsearray.recycler.capacity.default", "2");
  Runtime runtime(options);
  const UpdateGraph graph = runtime.graph("main", {.cycle = 1s, .clock = Clock::Simulated});
  const InputTable input = graph.input_table(id_schema, "Id");
  input.add(rows_every(1, 40 * block_rows, 0));
  const auto run = [&](std::int64_t blocks, int cycles) {
    for (int cycle = 0; cycle < cycles; ++cycle) {
      input.add(rows_every(block_rows, blocks, cycle));
      graph.step();
    }
    return runtime.memory().recycler_bytes;
  };
  constexpr std::size_t block_bytes = block_rows * sizeof(std::int64_t);
  const std::size_t quiet = run(2, 3);
  const std::size_t busy = run(40, 3);
  CHECK(busy - quiet > 38 * block_bytes);
  CHECK(run(40, 10) == busy);
  CHECK(run(2, 100) - quiet < block_bytes);
  run(40, 3);
  runtime.trim();
  CHECK(runtime.memory().recycler_bytes < block_bytes);
}

TEST_CASE("at the memory limit the pools go first, then the table that asked, and nothing else") {
  ManualGraph fixture({.memory_limit = 12'000'000});
  const InputTable input = fixture.graph.input_table(id_schema);
  const Table count = input.table().count_by("N");
  std::vector<std::string> formulas;
  formulas.reserve(40);
  for (int column = 0; column < 40; ++column) {
    formulas.push_back(fmt::format("C{0} = Id + {0}", column));
  }
  const Table wide = input.table().update(formulas).named("wide");
  for (int cycle = 0; cycle < 8; ++cycle) {
    input.add(rows_every(1, 10'000, 0));
    fixture.graph.step();
    CHECK(fixture.runtime.memory().bytes <= 12'000'000);
  }
  check_error(ErrorKind::OutOfMemory, "table 'wide': ", [&] { (void)wide.size(); });
  check_error(ErrorKind::OutOfMemory, "memory_limit",
              [&] { (void)fixture.runtime.empty_table(1'000'000'000).update("X = ii"); });
  CHECK(text_of(count) == "80000");
  CHECK(fixture.runtime.memory().bytes < 2'000'000);
}

TEST_CASE_FIXTURE(ManualGraph, "rows that outlive their neighbours do not hold their blocks") {
  const InputTable orders = graph.input_table(id_schema, "Id");
  const Table named = orders.table().update("Name = Size == 2 ? null : `order ` + Id % 7");
  const Table resting = orders.table().where("Id % 4096 == 0").update("Twice = 2 * Size");
  constexpr std::int64_t cycles = 100;
  for (std::int64_t cycle = 0; cycle < cycles; ++cycle) {
    std::vector<std::int64_t> ids(block_rows);
    std::iota(ids.begin(), ids.end(), cycle * std::ssize(ids));
    orders.add(Batch({Column("Id", ids), Column("Size", std::vector(block_rows, cycle))}));
    graph.step();
    orders.remove(Batch({Column("Id", std::span(ids).subspan(1))}));
    graph.step();
  }
  const Snapshot before = named.snapshot();
  orders.add({{4096, 50}});
  graph.step();
  CHECK(text_of(named.head(4)) == "0 0 order 0, 4096 50 order 1, 8192 2 null, 12288 3 order 3");
  CHECK(text_of(resting.tail(2)) == "401408 98 196, 405504 99 198");
  CHECK(before.value(1, "Size") == 1);
  CHECK(runtime.memory().bytes < cycles * block_rows * sizeof(std::int64_t) / 2);
}

} // namespace tickgraph::harness
