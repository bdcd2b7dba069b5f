#include "tests/runtime/fixture.hpp"

#include <latch>
#include <set>

namespace tickgraph::harness {

TEST_CASE_FIXTURE(Trades, "a failure reaches the descendants, and leaves the rest running") {
  const Table ratio = trades.update("R = 6 % Size").named("ratio");
  const Table child = ratio.sum_by("Sym");
  const Table sibling = trades.sum_by("Sym");
  tick({"a", 4});
  const Snapshot before = child.snapshot();
  tick({"a", 0});
  tick({"a", 1});
  for (const Table& table : {ratio, child}) {
    check_error(ErrorKind::Evaluation, "table 'ratio': ", [&] { (void)table.snapshot(); });
    check_error(ErrorKind::Evaluation, "6 % Size", [&] { (void)table.head(1); });
  }
  CHECK(text_of(sibling) == "a 5");
  CHECK(before.value(0, "R") == 2);
}

TEST_CASE_FIXTURE(Trades, "a failed first load goes to the caller and leaves nothing behind") {
  tick({"a", 0});
  check_error(ErrorKind::Evaluation, "update: ", [&] { (void)trades.update("R = 6 % Size"); });
  CHECK(live().size() == 1);
}

TEST_CASE_FIXTURE(Trades,
                  "a view's error appears only when its column is read, however small the table") {
  tick({"a", 0});
  const Snapshot snapshot = trades.update_view("R = 6 % Size").sort("Sym").snapshot();
  CHECK(snapshot.value(0, "Sym") == "a");
  check_error(ErrorKind::Evaluation, "6 % Size", [&] { (void)snapshot.column("R"); });
}

TEST_CASE_FIXTURE(Trades, "a quiet table is not visited") {
  const Table quiet = trades.where("Size < 0").sum_by("Sym");
  tick({"a", 1});
  graph.step();
  std::vector<std::int64_t> runs;
  for (const TableStats& table : graph.table_stats()) {
    runs.push_back(table.runs);
  }
  CHECK(runs == std::vector<std::int64_t>{1, 1, 0});
  CHECK(graph.stats().cycles == 2);
}

TEST_CASE("independent nodes run side by side") {
  Trades fixture({.threads = 2});
  std::atomic<int> arrived = 0;
  std::atomic<int> met = 0;
  const auto meet = [&](const Update&) {
    ++arrived;
    met += eventually([&] { return arrived == 2; }) ? 1 : 0;
  };
  const std::array listeners = {fixture.trades.listen(meet), fixture.trades.listen(meet)};
  fixture.tick({"a", 1});
  CHECK(met == 2);
}

TEST_CASE("a transaction lands in one cycle, and snapshots of several tables are from one step") {
  Runtime runtime;
  const UpdateGraph graph = runtime.graph("main", {.cycle = 100us});
  const InputTable debits = graph.input_table(trade_schema);
  const InputTable credits = graph.input_table(trade_schema);
  const std::jthread writer([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      Transaction().add(debits, {{"a", 1}}).add(credits, {{"a", -1}}).commit();
      std::this_thread::yield();
    }
  });
  std::set<std::size_t> sizes;
  while (sizes.size() < 30) {
    const std::vector<Snapshot> both = snapshot({debits.table(), credits.table()});
    REQUIRE(both[0].size() == both[1].size());
    REQUIRE(both[0].step() == both[1].step());
    sizes.insert(both[0].size());
  }
}

TEST_CASE_FIXTURE(Trades, "tables of two graphs cannot be used together") {
  const InputTable other =
      runtime.graph("other", {.clock = Clock::Manual}).input_table(trade_schema);
  check_error(ErrorKind::GraphConflict, "graph 'main' but table 'input_table #2' in graph 'other'",
              [&] { (void)snapshot({trades, other.table()}); });
  check_error(ErrorKind::GraphConflict, "other",
              [&] { Transaction().add(input, {{"a", 1}}).add(other, {{"a", 1}}).commit(); });
  CHECK(graph.stats().queued_rows == 0);
}

TEST_CASE("writers that outrun their graph are held back, and no row is lost") {
  Runtime runtime;
  const UpdateGraph graph = runtime.graph("main", {.cycle = 1ms, .max_queued_rows = 20});
  const Publisher publisher = graph.publisher(trade_schema);
  const Table total = publisher.table().view("Size").sum_by();
  std::atomic<std::size_t> largest_cycle = 0;
  const Listener listener = publisher.table().listen([&](const Update& update) {
    largest_cycle = std::max(largest_cycle.load(), update.added().size());
  });
  {
    std::array<std::jthread, 4> writers;
    for (std::jthread& writer : writers) {
      writer = std::jthread([&] {
        for (int row = 1; row <= 500; ++row) {
          publisher.add({{"a", row}});
        }
      });
    }
  }
  graph.flush();
  CHECK(text_of(total) == "501000");
  CHECK(largest_cycle <= 20);
}

TEST_CASE_FIXTURE(ManualGraph, "where waiting could not help, a full queue refuses") {
  const UpdateGraph small = runtime.graph("small", {.clock = Clock::Manual, .max_queued_rows = 2});
  const InputTable input = small.input_table(trade_schema);
  const Batch three(trade_schema, {{"a", 1}, {"b", 2}, {"c", 3}});
  CHECK(input.try_add(three));
  CHECK_FALSE(input.try_add(three));
  check_error(ErrorKind::WouldDeadlock, "step it first", [&] { input.add(three); });
  CHECK(small.stats().queued_rows == 3);
  small.flush();
  CHECK(input.table().size() == 3);
  CHECK(input.try_add(three));
}

TEST_CASE("a graph can cycle as soon as rows arrive") {
  Runtime runtime;
  const UpdateGraph graph =
      runtime.graph("main", {.cycle = 24h, .start = Instant(), .cycle_on_input = true});
  const InputTable input = graph.input_table(trade_schema);
  input.add({{"a", 1}});
  CHECK(eventually([&] { return input.table().size() == 1; }));
  input.add({{"b", 2}});
  graph.flush();
  CHECK(text_of(input.table()) == "a 1, b 2");
  CHECK(graph.stats().cycles == 2);
}

TEST_CASE("an overrun is reported while the cycle is stuck, and stats answer meanwhile") {
  Runtime runtime({.threads = 1});
  std::atomic<std::int64_t> reported_step = 0;
  const UpdateGraph graph =
      runtime.graph("main", {.cycle = 20ms, .on_overrun = [&](const Overrun& overrun) {
                               reported_step =
                                   overrun.is_running ? overrun.step : reported_step.load();
                             }});
  const InputTable input = graph.input_table(trade_schema);
  std::atomic<std::int64_t> stuck_step = -1;
  std::latch may_leave(1);
  const Listener listener = input.table().listen([&](const Update& update) {
    if (update.table().size() == 1) {
      stuck_step = update.step();
      may_leave.wait();
    }
  });
  input.add({{"a", 1}});
  CHECK(eventually([&] { return reported_step == stuck_step; }));
  input.add({{"b", 2}, {"c", 3}});
  CHECK(graph.stats().queued_rows == 2);
  CHECK(graph.stats().cycles == stuck_step - 1);
  may_leave.count_down();
  graph.flush();
  const GraphStats stats = graph.stats();
  CHECK(stats.overruns >= 1);
  CHECK((stats.median <= stats.p99 && stats.p99 <= stats.longest && stats.longest <= stats.total));
}

TEST_CASE_FIXTURE(Trades, "graphs stop one by one") {
  const UpdateGraph other =
      runtime.graph("other", {.cycle = 1h, .start = Instant(), .max_queued_rows = 1});
  const InputTable stopped = other.input_table(trade_schema);
  stopped.add({{"a", 1}});
  std::atomic<int> refused = 0;
  const auto blocked = [&](const std::function<void()>& call) {
    return std::jthread([&refused, call] {
      try {
        call();
      } catch (const Error& error) {
        refused += error.kind() == ErrorKind::Stopped ? 1 : 0;
      }
    });
  };
  {
    const std::array waiters = {blocked([&] { stopped.add({{"b", 2}}); }),
                                blocked([&] { other.flush(); })};
    other.stop();
  }
  other.stop();
  CHECK(refused == 2);
  check_error(ErrorKind::Stopped, "graph 'other' has stopped",
              [&] { (void)stopped.table().snapshot(); });
  tick({"a", 1});
  CHECK(trades.size() == 1);
  CHECK(runtime.graph("other").name() == "other");
}

TEST_CASE_FIXTURE(ManualGraph, "bad graph options are refused") {
  check_error(ErrorKind::InvalidArgument, "already", [&] { (void)runtime.graph("main"); });
  check_error(ErrorKind::InvalidArgument, "positive",
              [&] { (void)runtime.graph("g", {.cycle = 0s}); });
  check_error(ErrorKind::InvalidArgument, "wall clock",
              [&] { (void)runtime.graph("g", {.clock = Clock::Manual, .cycle_on_input = true}); });
  check_error(ErrorKind::InvalidArgument, "flush", [&] { runtime.graph("g").step(); });
}

TEST_CASE("a turn that is slow for once does not stop another graph's clock") {
  Runtime runtime({.threads = 2});
  const UpdateGraph other = runtime.graph("other", {.cycle = 3ms});
  std::atomic<int> calls = 0;
  std::atomic<bool> other_went_on = false;
  Listener listener =
      runtime.graph("main", {.cycle = 1ms}).time_table(1ms).listen([&](const Update&) {
        if (++calls == 20) {
          other_went_on = eventually(
              [&, before = other.stats().cycles] { return other.stats().cycles > before + 3; });
        }
      });
  CHECK(eventually([&] { return calls > 20; }));
  listener.stop();
  CHECK(other_went_on);
}

TEST_CASE("a first load that keeps a cycle from starting is an overrun") {
  Runtime runtime;
  std::atomic<std::int64_t> reported_step = 0;
  const UpdateGraph graph = runtime.graph(
      "main",
      {.cycle = 5ms, .on_overrun = [&](const Overrun& overrun) { reported_step = overrun.step; }});
  const InputTable input = graph.input_table(trade_schema);
  input.add({{"a", 1}});
  graph.flush();
  bool was_reported = false;
  const Listener listener = input.table().listen([&](const Update& update) {
    was_reported = eventually([&] { return reported_step > update.step(); });
  });
  CHECK(was_reported);
}

} // namespace tickgraph::harness
