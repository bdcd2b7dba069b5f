#include "tests/runtime/fixture.hpp"

#include <atomic>

namespace tickgraph::harness {

TEST_CASE("partitions and hierarchies tick on several threads while others read them") {
  constexpr int keys = 200;
  constexpr int cycles = 40;
  Runtime runtime({.threads = 4});
  const UpdateGraph graph = runtime.graph("main", {.clock = Clock::Manual});
  const InputTable input = graph.input_table(trade_schema, "Sym");
  const Table all = input.table().agg_by({agg::sum("All = Size")});
  const PartitionedTable shares = input.table().partition_by("Sym").transform([&](const Table& t) {
    return t.update("Size = 2 * Size").sum_by("Sym").natural_join(all, {});
  });
  const Table merged = shares.merge();
  const Table check = merged.agg_by({agg::sum("Size"), agg::max("All")});
  const HierarchicalTable rollup = merged.rollup({agg::sum("Size")}, "Sym");

  std::atomic<int> mismatches = 0;
  const Listener totals = check.listen([&](const Update& update) {
    const Row row = update.table().batch().rows().at(0);
    mismatches += row[0].as_long() != 2 * row[1].as_long() ? 1 : 0;
  });
  std::jthread reader([&](const std::stop_token& stop) {
    for (int round = 0; !stop.stop_requested(); ++round) {
      if (const auto one = shares.get_constituent({fmt::format("s{}", round % (2 * keys))})) {
        const Listener listener =
            one->listen([&](const Update& update) { mismatches += update.table().size() > 1; });
        mismatches += merged.snapshot().batch().size() != keys ? 1 : 0;
      }
      const std::vector<Value> sizes = rollup.snapshot().rows.column("Size").values();
      std::int64_t excess = 0;
      for (const Value& size : sizes) {
        excess += &size == sizes.data() ? -size.as_long() : size.as_long();
      }
      mismatches += excess != 0 ? 1 : 0;
    }
  });
  for (int cycle = 1; cycle <= cycles; ++cycle) {
    std::vector<Row> rows(keys);
    std::vector<Row> gone(5);
    for (int row = 0; row < keys; ++row) {
      rows[row] = {fmt::format("s{}", 5 * cycle + row), cycle};
      gone[row % 5] = {fmt::format("s{}", 5 * (cycle - 1) + row % 5)};
    }
    input.add(rows);
    input.remove(gone);
    graph.step();
  }
  reader = {};
  CHECK(mismatches == 0);
  CHECK(text_of(check) == fmt::format("{} {}", 2 * keys * cycles, keys * cycles));
}

} // namespace tickgraph::harness
