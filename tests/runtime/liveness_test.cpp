#include "tests/runtime/fixture.hpp"

namespace tickgraph::harness {

using Names = std::vector<std::string>;

TEST_CASE_FIXTURE(Trades, "a preserved table outlives its block, and keeps its parent ticking") {
  const Table latest = [&] {
    LivenessBlock block;
    const Table result = trades.where("Size > 0").named("positive").last_by("Sym").named("latest");
    (void)trades.where("Size < 0").named("negative");
    block.preserve(result);
    return result;
  }();
  CHECK(live() == Names{"trades", "positive", "latest"});
  tick({"a", 1});
  CHECK(text_of(latest) == "a 1");
}

TEST_CASE_FIXTURE(Trades, "a block that preserves nothing leaves only what was copied out") {
  tick({"a", 1});
  const Snapshot values = [&] {
    const LivenessBlock block;
    return trades.update("Twice = 2 * Size").snapshot();
  }();
  CHECK(live() == Names{"trades"});
  CHECK(values.value(0, "Twice") == 2);
}

TEST_CASE_FIXTURE(
    Trades, "a scope opens many times, and releasing it stops its tables despite their handles") {
  LivenessScope scope;
  const auto make = [&](const char* filter) {
    const auto opened = scope.open();
    return trades.where(filter).named(filter);
  };
  const Table small = make("Size < 5");
  const Table large = make("Size >= 5");
  int calls = 0;
  {
    const auto opened = scope.open();
    (void)small.listen([&](const Update&) { ++calls; });
  }
  tick({"a", 1});
  CHECK(text_of(small) == "a 1");
  scope.release();
  tick({"b", 2});
  CHECK(calls == 1);
  CHECK(live() == Names{"trades"});
  check_error(ErrorKind::Liveness, "table 'Size < 5' has been released",
              [&] { (void)small.snapshot(); });
  check_error(ErrorKind::Liveness, "released", [&] { (void)large.head(1); });
  check_error(ErrorKind::Liveness, "released", [&] { (void)large.listen([](const Update&) {}); });
}

TEST_CASE_FIXTURE(Trades, "another scope, a child or a listener keeps a table alive") {
  LivenessScope scope("first");
  const Table table = [&] {
    const auto opened = scope.open();
    return trades.where("Size > 0").named("held");
  }();
  LivenessScope other("second");
  other.manage(table);
  std::optional<Table> child = table.head(1).named("child");
  Listener listener = table.listen([](const Update&) {});
  const Names holders = runtime.live_tables()[1].holders;
  CHECK(Names(holders.begin(), holders.end() - 1) ==
        Names{"scope 'first'", "scope 'second'", "table 'child'"});
  CHECK(holders.back().starts_with("listener"));

  scope.release();
  other.release();
  child.reset();
  REQUIRE(eventually([&] { return runtime.memory().actors == 5; }));
  tick({"a", 1});
  CHECK(text_of(table) == "a 1");
  listener.stop();
  CHECK(live() == Names{"trades"});
}

TEST_CASE_FIXTURE(Trades, "nested scopes must each preserve in turn") {
  std::optional<Table> kept;
  {
    LivenessBlock outer;
    {
      LivenessBlock inner;
      kept = trades.where("Size > 0").named("twice");
      const Table once = trades.where("Size > 1").named("once");
      (void)kept->where("Size % 2 == 0").named("evens");
      inner.preserve(*kept);
      inner.preserve(once);
    }
    CHECK(live() == Names{"trades", "twice", "once"});
    outer.preserve(*kept);
  }
  CHECK(live() == Names{"trades", "twice"});
  kept.reset();
  CHECK(eventually([&] { return live() == Names{"trades"}; }));
}

TEST_CASE_FIXTURE(ManualGraph, "releasing cascades through parents to the source") {
  const MemoryStats before = runtime.memory();
  LivenessScope keeper;
  std::optional<InputTable> input;
  {
    const LivenessBlock block;
    input = graph.input_table(trade_schema);
    keeper.manage(input->table().update("X = Size").sum_by("Sym").head(3));
  }
  input->add({{"a", 1}});
  graph.step();
  CHECK(runtime.live_tables().size() == 4);
  CHECK(runtime.live_tables()[0].bytes > 0);
  keeper.release();
  const MemoryStats after = runtime.memory();
  CHECK(after.actors == before.actors);
  CHECK(after.bytes - after.recycler_bytes == 0);
  check_error(ErrorKind::Liveness, "released", [&] { input->add({{"a", 1}}); });
}

TEST_CASE_FIXTURE(ManualGraph,
                  "a static table stays usable after its scope, but cannot be managed") {
  const Table table = [&] {
    const LivenessBlock block;
    return runtime.empty_table(3).update("X = ii");
  }();
  CHECK(text_of(table.where("X > 0")) == "1, 2");
  LivenessBlock block;
  check_error(ErrorKind::Liveness, "released", [&] { block.manage(table); });
  check_error(ErrorKind::Liveness, "released", [&] { block.preserve(table); });
}

TEST_CASE_FIXTURE(Trades,
                  "each manage is one reference, and unmanaging what is not held does nothing") {
  LivenessBlock block;
  const Table table = trades.head(1).named("head");
  block.manage(table);
  block.unmanage(trades);
  block.unmanage(table);
  CHECK(live() == Names{"trades", "head"});
  block.unmanage(table);
  CHECK(live() == Names{"trades"});
  block.unmanage(table);
  check_error(ErrorKind::Liveness, "released", [&] { block.manage(table); });
  check_error(ErrorKind::Liveness, "released", [&] { block.preserve(table); });
}

TEST_CASE_FIXTURE(Trades, "a released scope refuses everything") {
  LivenessScope scope("old");
  {
    const auto opened = scope.open();
    scope.release();
    check_error(ErrorKind::Liveness, "scope 'old' has been released",
                [&] { (void)trades.head(1); });
  }
  check_error(ErrorKind::Liveness, "released", [&] { scope.release(); });
  check_error(ErrorKind::Liveness, "released", [&] { scope.manage(trades); });
  check_error(ErrorKind::Liveness, "released", [&] { scope.unmanage(trades); });
  check_error(ErrorKind::Liveness, "released", [&] { (void)scope.open(); });
  CHECK(live() == Names{"trades"});
}

TEST_CASE_FIXTURE(
    Trades, "only the innermost scope may preserve or close, and a refusal leaves the stack") {
  LivenessScope outer("outer");
  LivenessScope inner("inner");
  check_error(ErrorKind::Liveness, "not open", [&] { outer.preserve(trades); });
  auto outer_opened = outer.open();
  auto inner_opened = inner.open();
  check_error(ErrorKind::Liveness, "scope 'inner' is still open", [&] { outer.preserve(trades); });
  check_error(ErrorKind::Liveness, "scope 'inner' is still open", [&] { outer_opened.close(); });
  (void)trades.head(1);
  CHECK(runtime.live_tables()[1].holders == Names{"scope 'inner'"});
  inner_opened.close();
  outer_opened.close();
  check_error(ErrorKind::Liveness, "closed already", [&] { outer_opened.close(); });
}

TEST_CASE_FIXTURE(Trades, "each thread has its own stack, and a listener sees none") {
  std::optional<Table> from_thread;
  std::optional<Table> from_listener;
  const Listener listener =
      trades.listen([&](const Update&) { from_listener = runtime.empty_table(1); });
  {
    const LivenessBlock block;
    std::jthread([&] { from_thread = trades.head(1); }).join();
    tick({"a", 1});
  }
  CHECK(text_of(*from_thread) == "a 1");
  CHECK_NOTHROW(LivenessScope().manage(*from_listener));
}

TEST_CASE_FIXTURE(Trades, "a release from a listener takes effect after the cycle") {
  LivenessScope scope;
  int calls = 0;
  {
    const auto opened = scope.open();
    (void)trades.listen([&](const Update&) {
      ++calls;
      scope.release();
    });
  }
  tick({"a", 1});
  tick({"b", 2});
  CHECK(calls == 1);
  CHECK(eventually([&] { return live() == Names{"trades"}; }));
}

} // namespace tickgraph::harness
