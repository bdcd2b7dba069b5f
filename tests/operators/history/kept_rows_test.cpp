#include "tests/harness/history_steps.hpp"
#include "tests/operators/history/script.hpp"

namespace tickgraph::harness {
namespace {

using enum ErrorKind;
using enum ScriptedKind;

const Schema x_schema = {{"X", Type::Long}};

} // namespace

TEST_CASE("rings of every size") {
  const Query table = input({"Name", "Price"}, {Blink, AddOnly, AppendOnly});
  check({table | ring_table(1), table | ring_table(70), table | ring_table(5000)});
  check({table | ring_table(5000)}, {.rows = 9000, .cycles = 8, .seeds = 2});
}

TEST_CASE("blink tables are kept, or lose their mark") {
  const Query table = input({"Sym", "Qty"}, {Blink});
  check({table | blink_to_append_only(), table | remove_blink() | agg_by({{"sum", "Qty"}}, "Sym")},
        {.seeds = 6});
  check({input("Qty", lasting_kinds) | remove_blink()}, {.cycles = 6, .seeds = 6});
}

TEST_CASE("additions blink, and start a ring that is not initialized") {
  for_each_seed(8, [](std::uint64_t seed) {
    Script script({"Name", "Qty"}, seed % 4 + 2 + seed / 4 * 12);
    script.step();
    script.step();
    Validator blink(script.source.table().add_only_to_blink());
    Validator ring(script.source.table().ring_table(20, false));
    require(blink.table().is_blink(), "the blink mark is missing");
    const Step additions = add_only_to_blink();
    const Step latest = ring_table(20, false);
    for (int cycle = 0; cycle < 20; ++cycle, script.step()) {
      require_equal("blink", blink.verify(), additions.recompute({&script.frame()}));
      require_equal("ring", ring.verify(), latest.recompute({&script.frame()}));
    }
  });
}

TEST_CASE_FIXTURE(ManualGraph, "a ring ignores removals, and fails on a modification") {
  const InputTable input = graph.input_table(x_schema, "X");
  const Table ring = input.table().ring_table(2);
  input.add({{1}, {2}, {3}});
  graph.step();
  input.remove({{3}});
  graph.step();
  CHECK(text_of(ring) == "2, 3");
  const InputTable pairs = graph.input_table({{"X", Type::Long}, {"Y", Type::Long}}, "X");
  const Table failing = pairs.table().ring_table(2);
  for (const int y : {1, 2}) {
    pairs.add({{1, y}});
    graph.step();
  }
  check_error(InvalidArgument, "modified rows", [&] { (void)failing.snapshot(); });
}

TEST_CASE_FIXTURE(ManualGraph, "each of these refuses a table that it has no meaning for") {
  const Table fixed = runtime.empty_table(1);
  const Table keyed = graph.input_table(x_schema, "X").table();
  check_error(InvalidArgument, "capacity is 0", [&] { (void)keyed.ring_table(0); });
  check_error(InvalidArgument, "static", [&] { (void)fixed.ring_table(1, false); });
  check_error(InvalidArgument, "blink", [&] { (void)keyed.blink_to_append_only(); });
  check_error(InvalidArgument, "static", [&] { (void)fixed.add_only_to_blink(); });
  check_error(InvalidArgument, "only adds", [&] { (void)keyed.add_only_to_blink(); });
}

TEST_CASE_FIXTURE(ManualGraph, "a table that keeps rows brings no other caller's history") {
  const Publisher source = graph.publisher({{"T", Type::Instant}});
  const Table trigger = source.table().view("Stamp = T");
  const auto build = [&] {
    const Table& rows = source.table();
    return std::array{rows.ring_table(5), rows.blink_to_append_only(), rows.keep_last("T", 1h),
                      rows.tail(1).snapshot_when(trigger)};
  };
  const auto first = build();
  source.add({{Instant()}});
  graph.step();
  graph.step();
  const auto second = build();
  for (std::size_t index = 0; index < first.size(); ++index) {
    CHECK(first[index].size() == 1);
    CHECK(second[index].size() == 0);
  }
}

TEST_CASE_FIXTURE(ManualGraph, "a ring of ever-new strings holds flat memory") {
  const Publisher source = graph.publisher({{"Name", Type::String}});
  const Table ring = source.table().ring_table(1000);
  check_flat_memory(runtime, 1000, [&](int cycle) {
    std::vector<Row> rows(100);
    std::ranges::generate(
        rows, [&, row = 0]() mutable { return Row{fmt::format("{:20}{}", cycle, ++row)}; });
    source.add(rows);
    graph.step();
  });
  CHECK(ring.size() == 1000);
}

} // namespace tickgraph::harness
