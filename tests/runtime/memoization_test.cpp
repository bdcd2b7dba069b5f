#include "tests/runtime/fixture.hpp"

namespace tickgraph::harness {

TEST_CASE_FIXTURE(Trades, "an equal pure operation gives the same table, ticking or static") {
  for (const Table& table : {trades, runtime.new_table(Batch(trade_schema, {{"a", 1}}))}) {
    const Table filtered = table.where("Size > n", {{"n", 1}});
    CHECK(is_same(filtered, table.where("Size > n", {{"n", 1}})));
    CHECK_FALSE(is_same(filtered, table.where("Size > n", {{"n", 2}})));
    CHECK_FALSE(is_same(filtered, table.where("Size > n", {{"n", 1.0}})));
    CHECK(is_same(table.sum_by("Sym"), table.apply({"sum_by", Value("Sym")})));
    CHECK_FALSE(is_same(table.update("R = random()"), table.update("R = random()")));
    CHECK_FALSE(is_same(table.update("T = now()"), table.update("T = now()")));
  }
}

TEST_CASE("memoization can be switched off") {
  Trades fixture({.settings = {.memoize_results = false}});
  CHECK_FALSE(is_same(fixture.trades.head(1), fixture.trades.head(1)));
}

TEST_CASE_FIXTURE(Trades, "the memo keeps nothing alive, and never returns a dead table") {
  {
    const LivenessBlock block;
    (void)trades.sum_by("Sym");
  }
  CHECK(live().size() == 1);
  tick({"a", 1});
  const Table again = trades.sum_by("Sym");
  tick({"a", 2});
  CHECK(text_of(again) == "a 3");

  const Table rows = runtime.empty_table(1'000'000);
  const std::size_t before = runtime.memory().bytes;
  (void)rows.update("X = ii");
  CHECK(runtime.memory().bytes - before < 100'000);
}

TEST_CASE_FIXTURE(Trades, "a hit adds a reference from the caller's scope") {
  LivenessScope first;
  {
    const auto opened = first.open();
    (void)trades.head(1);
  }
  const LivenessBlock second;
  const Table shared = trades.head(1);
  CHECK(live().size() == 2);
  first.release();
  tick({"a", 1});
  CHECK(text_of(shared) == "a 1");
}

TEST_CASE_FIXTURE(ManualGraph, "a failed table is not reused") {
  const InputTable input = graph.input_table(trade_schema, "Sym");
  const Table failed = input.table().update("R = 6 % Size");
  input.add({{"a", 0}});
  graph.step();
  input.add({{"a", 4}});
  graph.step();
  CHECK_THROWS_AS((void)failed.size(), Error);
  CHECK(text_of(input.table().update("R = 6 % Size")) == "a 4 2");
}

TEST_CASE_FIXTURE(ManualGraph, "a result with history is shared only until it has any") {
  const Publisher blink = graph.publisher(trade_schema);
  const Table sums = blink.table().sum_by("Sym");
  const Table latest = blink.table().tail(5);
  CHECK(is_same(sums, blink.table().sum_by("Sym")));
  blink.add({{"a", 1}});
  for (int cycle = 0; cycle < 3; ++cycle) {
    graph.step();
  }
  CHECK(text_of(sums) == "a 1");
  CHECK(blink.table().sum_by("Sym").size() == 0);
  CHECK(blink.table().tail(5).size() == 0);
}

TEST_CASE_FIXTURE(ManualGraph, "groups whose order has drifted are built afresh") {
  const InputTable input = graph.input_table({{"Id", Type::Int}, {"Sym", Type::String}}, "Id");
  const Table drifted = input.table().count_by("N", "Sym");
  input.add({{1, "a"}, {2, "b"}, {3, "a"}});
  graph.step();
  input.remove({{1}});
  graph.step();
  CHECK(text_of(drifted) == "a 1, b 1");
  CHECK(text_of(input.table().count_by("N", "Sym")) == "b 1, a 1");
}

TEST_CASE("a lookup that races with the last release gets a live table") {
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    CAPTURE(seed);
    Trades fixture({.scheduler_seed = seed});
    // The dropped handle's Release is still on its way, and the seed decides when it lands.
    (void)fixture.trades.head(1);
    const Table head = fixture.trades.head(1);
    fixture.tick({"a", 1});
    REQUIRE(text_of(head) == "a 1");
  }
}

} // namespace tickgraph::harness
