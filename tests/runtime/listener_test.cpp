#include "tests/harness/generator.hpp"
#include "tests/harness/seeds.hpp"
#include "tests/harness/validator.hpp"
#include "tests/runtime/fixture.hpp"

#include <latch>
#include <map>
#include <numeric>

namespace tickgraph::harness {
namespace {

std::string text_of(const Rows& rows) {
  std::string text;
  for (const Row& row : rows.batch().rows()) {
    for (const Value& value : row) {
      text += (text.empty() ? "" : " ") + value.to_string();
    }
  }
  return text;
}

} // namespace

TEST_CASE("a queued listener's coalesced updates obey the rules of any other") {
  for_each_seed(24, [](std::uint64_t seed) {
    ManualGraph fixture(runtime_options(seed));
    const Schema schema = schema_of({"Name", "Price", "Qty"});
    const ScriptedSource source(fixture.graph, schema, ScriptedKind::General);
    Generator generator(schema, ScriptedKind::General, static_cast<KeyLayout>(seed % 3), 150, seed);
    Random random(seed);
    const Table followed = seed % 4 == 0 ? source.table().sort("Price") : source.table();
    std::optional<Follower> follower;
    for (int cycle = 0; cycle < 60; ++cycle) {
      if (auto change = generator.next()) {
        source.apply(std::move(*change));
      }
      fixture.graph.step();
      if (cycle == 5) {
        follower.emplace(followed);
      }
      if (follower && (random.one_in(4) || cycle == 59)) {
        require_equal("the copy", follower->catch_up(), read(followed.snapshot()));
      }
    }
  });
}

TEST_CASE("a listener that attaches under load misses no row") {
  Runtime runtime;
  const UpdateGraph graph = runtime.graph("main", {.cycle = 200us, .max_queued_rows = 50});
  const InputTable input = graph.input_table({{"N", Type::Long}});
  constexpr std::int64_t rows = 3000;
  std::jthread writer([&] {
    for (std::int64_t row = 0; row < rows; ++row) {
      input.add({{row}});
    }
  });
  const ListenerQueue queue;
  std::array<std::vector<Value>, 20> seen;
  std::vector<Listener> listeners;
  for (std::vector<Value>& values : seen) {
    const auto collect = [&values](const Update& update) {
      std::ranges::copy(update.added().column("N").values(), std::back_inserter(values));
    };
    listeners.push_back(input.table().listen(
        collect, {.queue = listeners.size() % 2 == 0 ? std::optional(queue) : std::nullopt}));
    queue.poll(300us);
  }
  writer.join();
  graph.flush();
  queue.poll();
  const std::vector<Value> all = input.table().snapshot().column("N").values();
  CHECK(all.size() == rows);
  CHECK(std::ranges::count(seen, all) == 20);
}

TEST_CASE("a copy that a listener keeps under load equals its table after every cycle") {
  Runtime runtime;
  const UpdateGraph graph = runtime.graph("main", {.cycle = 200us, .max_queued_rows = 20});
  const InputTable input = graph.input_table({{"K", Type::Long}, {"N", Type::Long}}, "K");
  std::jthread writer([&](const std::stop_token& stop) {
    for (std::int64_t row = 0; !stop.stop_requested(); ++row) {
      input.add({{row % 31, row}});
      input.remove({{row * 7 % 31}});
    }
  });
  using Copy = std::map<std::int64_t, std::int64_t>;
  const auto with = [](Copy copy, const Rows& rows) {
    for (const Row& row : rows.batch().rows()) {
      copy[row[0].as_long()] = row[1].as_long();
    }
    return copy;
  };
  for (int attempt = 0; attempt < 10; ++attempt) {
    Copy copy;
    std::atomic<int> calls = 0;
    Listener listener = input.table().listen([&](const Update& update) {
      for (const Value& key : update.removed().column("K").values()) {
        copy.erase(key.as_long());
      }
      copy = with(with(copy, update.added()), update.modified());
      CHECK((copy == with({}, update.table())));
      ++calls;
    });
    CHECK(eventually([&] { return calls > 5; }));
    listener.stop();
  }
}

TEST_CASE_FIXTURE(Trades, "a listener follows only its columns and its window") {
  const InputTable keyed = graph.input_table(
      {{"Sym", Type::String}, {"Size", Type::Long}, {"Note", Type::String}}, "Sym");
  keyed.add({{"a", 1, ""}, {"b", 2, ""}, {"c", 3, ""}, {"d", 4, ""}});
  graph.step();
  std::vector<std::string> log;
  Listener listener = keyed.table().listen(
      [&](const Update& update) {
        log.push_back("+" + text_of(update.added()) + " -" + text_of(update.removed()));
      },
      {.columns = "Sym", .window = RowWindow{1, 3}});
  keyed.add({{"b", 20, "other columns"}});
  graph.step();
  keyed.remove({{"a"}});
  graph.step();
  CHECK(log == std::vector<std::string>{"+b c -", "+d -b"});
  listener.stop();
  CHECK(eventually([&] { return live().size() == 2; }));
}

TEST_CASE("a listener reads the tables that it names, as of its own step") {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    Trades fixture({.scheduler_seed = seed});
    const Table total = fixture.trades.view("Size").update("X = Size").sum_by();
    std::vector<Value> totals;
    const Listener listener = fixture.trades.listen(
        [&](const Update& update) {
          totals.push_back(update.read(total).value(0, "X"));
          check_error(ErrorKind::InvalidArgument, "reads",
                      [&] { (void)update.read(fixture.trades); });
        },
        {.reads = {total}});
    fixture.tick({"a", 1});
    fixture.tick({"a", 2});
    CHECK(totals == std::vector<Value>{1, 3});
  }
}

TEST_CASE_FIXTURE(Trades, "a listener that throws fails alone, inline or queued") {
  const ListenerQueue queue;
  std::vector<std::string> errors;
  const auto on_error = [&](const Error& error) { errors.emplace_back(error.what()); };
  const auto throws = [](const Update&) { throw std::runtime_error("no thanks"); };
  int calls = 0;
  const std::array listeners = {trades.listen(throws, {.on_error = on_error}),
                                trades.listen(throws, {.on_error = on_error, .queue = queue}),
                                trades.listen([&](const Update&) { ++calls; })};
  for (int cycle = 0; cycle < 2; ++cycle) {
    tick({"a", 1});
    queue.poll();
  }
  CHECK(errors == std::vector<std::string>{"listener 'listen #2': no thanks",
                                           "listener 'listen #3': no thanks"});
  CHECK(calls == 2);
}

TEST_CASE_FIXTURE(Trades, "a table's failure reaches its listeners once") {
  const ListenerQueue queue;
  int errors = 0;
  const auto on_error = [&](const Error& error) {
    errors += std::string(error.what()) == "table 'trades': feed lost" ? 1 : 100;
  };
  const std::array listeners = {
      trades.listen([](const Update&) {}, {.on_error = on_error}),
      trades.listen([](const Update&) {}, {.on_error = on_error, .queue = queue})};
  input.fail("feed lost");
  graph.step();
  CHECK(queue.poll() == 1);
  graph.step();
  CHECK(queue.poll() == 0);
  CHECK(errors == 2);
}

TEST_CASE("a call from an inline listener that would deadlock is a prompt error") {
  Runtime runtime;
  const UpdateGraph graph = runtime.graph("main", {.cycle = 1ms, .max_queued_rows = 1});
  const Publisher first = graph.publisher(trade_schema);
  const InputTable second = graph.input_table(trade_schema);
  std::atomic<int> refusals = 0;
  const std::vector<std::function<void()>> calls = {[&] { graph.flush(); },
                                                    [&] { graph.stop(); },
                                                    [&] { (void)second.table().snapshot(); },
                                                    [&] { (void)second.table().head(1); },
                                                    [&] { ListenerQueue().poll(); },
                                                    [&] {
                                                      second.add({{"fits", 1}});
                                                      second.add({{"does not", 2}});
                                                    }};
  const Listener listener = first.table().listen([&](const Update& update) {
    for (std::size_t index = 0; index < calls.size() && !update.added().empty(); ++index) {
      try {
        calls[index]();
      } catch (const Error& error) {
        refusals += error.kind() == ErrorKind::WouldDeadlock ? 1 : 0;
      }
    }
  });
  first.add({{"a", 1}});
  graph.flush();
  graph.flush();
  CHECK(refusals == 6);
  CHECK(text_of(second.table()) == "fits 1");
}

TEST_CASE_FIXTURE(Trades, "the rows of an inline update cannot be read after its call") {
  std::optional<Rows> kept;
  Batch copy;
  const Listener listener = trades.listen([&](const Update& update) {
    kept = update.added();
    copy = kept->batch();
  });
  tick({"a", 1});
  CHECK(copy.rows() == std::vector<Row>{{"a", 1}});
  check_error(ErrorKind::InvalidArgument, "only during", [&] { (void)kept->batch(); });
}

TEST_CASE_FIXTURE(ManualGraph, "a queued listener gets every blink row once, up to its backlog") {
  const Publisher blink = graph.publisher(trade_schema);
  int wakes = 0;
  const ListenerQueue queue([&] { ++wakes; });
  std::vector<std::string> log;
  const Listener listener = blink.table().listen(
      [&](const Update& update) {
        log.push_back("+" + text_of(update.added()) + " -" + text_of(update.removed()));
      },
      {.on_error = [&](const Error& error) { log.emplace_back(error.what()); },
       .queue = queue,
       .max_blink_backlog = 2});
  for (const int cycles : {2, 1, 3}) {
    for (int cycle = 0; cycle < cycles; ++cycle) {
      blink.add({{"a", 10 * cycles + cycle}});
      graph.step();
    }
    queue.poll();
  }
  CHECK(
      log ==
      std::vector<std::string>{
          "+a 20 a 21 -", "+a 10 -a 20 a 21",
          "listener 'listen #2': 3 blink rows wait for it, more than its max_blink_backlog of 2"});
  CHECK(wakes == 3);
}

TEST_CASE_FIXTURE(Trades, "a busy queued listener delays no cycle, and stop waits for it") {
  const ListenerQueue queue;
  std::latch entered(1);
  std::latch may_leave(1);
  std::atomic<int> finished = 0;
  Listener listener = trades.listen(
      [&](const Update&) {
        entered.count_down();
        may_leave.wait();
        std::this_thread::sleep_for(5ms);
        ++finished;
      },
      {.queue = queue});
  tick({"a", 1});
  const std::jthread consumer([&] { queue.poll(); });
  entered.wait();
  tick({"b", 2});
  CHECK(trades.size() == 2);
  may_leave.count_down();
  listener.stop();
  CHECK(finished == 1);
  CHECK(queue.poll() == 0);
}

TEST_CASE_FIXTURE(ManualGraph, "a listener on a static table gets its rows once") {
  const Table table = runtime.empty_table(2).update("X = ii");
  const ListenerQueue queue;
  std::string seen;
  const auto note = [&](const Update& update) { seen += text_of(update.added()) + ";"; };
  const std::array listeners = {table.listen(note), table.listen(note, {.queue = queue})};
  CHECK(queue.poll() == 1);
  CHECK(seen == "0 1;0 1;");
}

TEST_CASE_FIXTURE(
    Trades, "a listener on a static table may read a ticking one, but not of another runtime") {
  int calls = 0;
  const auto count = [&](const Update&) { ++calls; };
  const Listener listener = runtime.empty_table(1).listen(count, {.reads = {trades}});
  tick({"a", 1});
  CHECK(calls == 1);
  check_error(ErrorKind::GraphConflict, "another runtime",
              [&] { (void)Runtime().empty_table(1).listen(count, {.reads = {trades}}); });
}

TEST_CASE("a queued listener that was dropped gets no new call, and pins nothing") {
  Trades fixture({.scheduler_seed = 1});
  fixture.tick({"a", 1});
  const ListenerQueue queue;
  const auto captured = std::make_shared<int>();
  (void)fixture.trades.listen([captured](const Update&) {}, {.queue = queue});
  CHECK(queue.poll() == 0);
  fixture.trades.listen([captured](const Update&) {}, {.queue = queue}).stop();
  CHECK(eventually([&] { return fixture.live().size() == 1 && captured.use_count() == 1; }));
}

TEST_CASE_FIXTURE(Trades, "queued listeners may stop each other, but not poll") {
  std::array<ListenerQueue, 2> queues;
  std::array<Listener, 2> listeners;
  std::latch both_called(2);
  std::atomic<int> refusals = 0;
  for (std::size_t index = 0; index < 2; ++index) {
    listeners[index] = trades.listen(
        [&, index](const Update&) {
          both_called.arrive_and_wait();
          listeners[1 - index].stop();
          try {
            queues[index].poll();
          } catch (const Error& error) {
            refusals += error.kind() == ErrorKind::WouldDeadlock ? 1 : 0;
          }
        },
        {.queue = queues[index]});
  }
  tick({"a", 1});
  std::jthread other([&] { queues[0].poll(); });
  queues[1].poll();
  other.join();
  CHECK(refusals == 2);
}

TEST_CASE_FIXTURE(Trades,
                  "a queued listener's views are computed on its own thread, outside the graph") {
  // Inside the graph, a call that waits for it would throw.
  runtime.register_function(
      "rows", per_value([&](std::int64_t) { return static_cast<std::int64_t>(trades.size()); },
                        Purity::Pure));
  const ListenerQueue queue;
  std::string seen;
  const Listener listener =
      trades.view("N = rows(Size)")
          .listen([&](const Update& update) { seen = text_of(update.added()); }, {.queue = queue});
  tick({"a", 1});
  tick({"b", 2});
  queue.poll();
  CHECK(seen == "2 2");
}

TEST_CASE_FIXTURE(ManualGraph, "the backlog of a listener that is never polled stops growing") {
  const InputTable input = graph.input_table({{"Id", Type::Long}, {"Size", Type::Long}}, "Id");
  std::vector<std::int64_t> ids(8 * block_rows);
  std::iota(ids.begin(), ids.end(), 0);
  const auto set_all = [&](std::int64_t size) {
    input.add(Batch({Column("Id", ids), Column("Size", std::vector(ids.size(), size))}));
    graph.step();
    return runtime.memory().bytes;
  };
  set_all(0);
  const ListenerQueue queue;
  std::string seen;
  const Listener listener = input.table().listen(
      [&](const Update& update) {
        seen = text_of(update.modified_previous().slice(7, 1)) + " to " +
               text_of(update.modified().slice(7, 1));
      },
      {.queue = queue});
  std::vector<std::size_t> bytes;
  bytes.reserve(50);
  for (std::int64_t size = 1; size <= 50; ++size) {
    bytes.push_back(set_all(size));
  }
  CHECK(bytes[49] < bytes[39] * 101 / 100);
  queue.poll();
  CHECK(seen == "7 0 to 7 50");
}

} // namespace tickgraph::harness
