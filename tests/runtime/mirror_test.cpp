#include "tests/harness/generator.hpp"
#include "tests/harness/seeds.hpp"
#include "tests/harness/validator.hpp"
#include "tests/runtime/fixture.hpp"

namespace tickgraph::harness {
namespace {

struct TwoGraphs : Trades {
  using Trades::Trades;

  UpdateGraph other = runtime.graph("other", {.clock = Clock::Manual});
};

UpdateGraph simulated_graph(Runtime& runtime, const std::string& name, Duration cycle) {
  return runtime.graph(name, {.cycle = cycle, .clock = Clock::Simulated});
}

/// Notes "milliseconds:rows added" for each update.
Listener log_arrivals(const Table& table, std::string& log) {
  return table.listen([&log](const Update& update) {
    if (!update.added().empty()) {
      log += fmt::format("{}:{} ", update.time().time_since_epoch() / 1ms, update.added().size());
    }
  });
}

void mirror_random_changes(std::uint64_t seed, std::size_t rows, std::uint64_t steps_per_delivery) {
  constexpr std::array kinds{ScriptedKind::General, ScriptedKind::AppendOnly, ScriptedKind::General,
                             ScriptedKind::AddOnly, ScriptedKind::General,    ScriptedKind::Blink};
  const ScriptedKind kind = kinds[seed % kinds.size()];
  const Schema schema = schema_of({"Sym", "Qty", "Price"});
  Runtime runtime(runtime_options(seed));
  const UpdateGraph from = runtime.graph("from", {.clock = Clock::Manual});
  const UpdateGraph to = runtime.graph("to", {.clock = Clock::Manual});
  ScriptedSource source(from, schema, kind);
  Generator generator(schema, kind, static_cast<KeyLayout>(seed / 2 % 3), rows, seed);
  Random random(seed);
  Validator mirror(to.mirror(source.table()));
  for (int delivery = 0; delivery < 8; ++delivery) {
    Frame blinked{schema};
    for (std::uint64_t step = random.below(2 * steps_per_delivery); step > 0; --step) {
      if (std::optional<ScriptedChange> change = generator.next()) {
        source.apply(std::move(*change));
      }
      from.step();
      std::ranges::copy(kind == ScriptedKind::Blink ? generator.frame().rows : std::vector<Row>(),
                        std::back_inserter(blinked.rows));
    }
    to.step();
    require_equal("the mirror", mirror.verify(),
                  kind == ScriptedKind::Blink ? blinked : generator.frame());
    require(mirror.table().is_append_only() == source.table().is_append_only(), "a trait is lost");
  }
}

} // namespace

TEST_CASE("a mirror repeats random changes, however many cycles it misses") {
  for_each_seed(18, [](std::uint64_t seed) { mirror_random_changes(seed, 60, 4); });
}

TEST_CASE_FIXTURE(TwoGraphs, "a receiver that never runs costs the sender bounded memory") {
  const InputTable keyed = graph.input_table(trade_schema, "Sym");
  const Table copy = other.mirror(keyed.table());
  std::vector<Row> rows(1000);
  std::size_t peak = 0;
  for (int cycle = 0; cycle < 600; ++cycle) {
    for (std::size_t row = 0; row < rows.size(); ++row) {
      rows[row] = {std::to_string(row), cycle};
    }
    keyed.add(rows);
    graph.step();
    peak = std::max(peak, runtime.memory().bytes);
  }
  CHECK(peak < 600 * 1000 * 12 / 2);
  other.step();
  CHECK(text_of(copy) == text_of(keyed.table()));
}

TEST_CASE("a change arrives in the receiver's first cycle after its time and the delay") {
  for (const bool receiver_first : {true, false}) {
    Runtime runtime({.scheduler_seed = 1});
    const UpdateGraph early = simulated_graph(runtime, "early", receiver_first ? 100ms : 50ms);
    const UpdateGraph late = simulated_graph(runtime, "late", receiver_first ? 50ms : 100ms);
    const UpdateGraph& slow = receiver_first ? early : late;
    const Table ticks = (receiver_first ? late : early).time_table(50ms, {}, true);
    std::string prompt;
    std::string delayed;
    const std::array listeners = {log_arrivals(slow.mirror(ticks), prompt),
                                  log_arrivals(slow.mirror(ticks, {.delay = 150ms}), delayed)};
    runtime.run_until(Instant(400ms));
    CHECK(prompt == "100:2 200:2 300:2 400:2 ");
    CHECK(delayed == "200:1 300:2 400:2 ");
  }
}

TEST_CASE("timers stop with the last finite input, and deliveries then drain") {
  Runtime runtime;
  const UpdateGraph fast = simulated_graph(runtime, "fast", 1ms);
  const UpdateGraph slow = simulated_graph(runtime, "slow", 5s);
  const Table rows =
      fast.generator({.rate = 100, .columns = "X = ii", .start_time = Instant(), .rows = 11});
  const Table timer = fast.time_table(20ms);
  const Table back = fast.mirror(slow.mirror(rows, {.delay = 24h}));
  runtime.run();
  CHECK(back.size() == 11);
  CHECK(timer.size() == 6);
  CHECK(fast.now() == Instant(24h + 5s + 1ms));
  CHECK(slow.stats().cycles == 1);
}

TEST_CASE("feedback arrives a cycle later, and a loop that never rests is named") {
  for (const bool rests : {true, false}) {
    Runtime runtime;
    const UpdateGraph graph = simulated_graph(runtime, "main", 1s);
    const Publisher start = graph.publisher({{"N", Type::Long}});
    const Feedback loop = graph.feedback({{"N", Type::Long}}, true);
    const Table all = merge({start.table(), loop.table().named("again")});
    loop.bind(all.update({"N = N + 1", "Other = 1"}).where(rests ? "N < 5" : "true"));
    const Table seen = all.blink_to_append_only();
    start.add({{0}});
    if (rests) {
      runtime.run();
      CHECK(text_of(seen) == "0, 1, 2, 3, 4");
      CHECK(graph.now() == Instant(4s));
    } else {
      check_error(ErrorKind::Evaluation, "table 'again'", [&] { runtime.run(); });
    }
  }
}

TEST_CASE_FIXTURE(TwoGraphs, "mirrors and loops hold what they need, and are freed") {
  const std::vector<std::string> before = live();
  {
    LivenessScope scope;
    std::optional<Table> copy;
    {
      const auto opened = scope.open();
      const Feedback loop = graph.feedback(trade_schema);
      copy = other.mirror(merge({trades, loop.table().head(1)}));
      loop.bind(*copy);
    }
    tick({"a", 1});
    for (const UpdateGraph& next : {other, graph, other}) {
      next.step();
    }
    CHECK(text_of(*copy) == "a 1, a 1");
  }
  CHECK(live() == before);
}

TEST_CASE_FIXTURE(TwoGraphs, "a mirror fails with its source, with its graph, and on overflow") {
  const Publisher blinks = graph.publisher(trade_schema);
  const Table overflowing = other.mirror(blinks.table(), {.max_backlog = 1}).named("copy");
  const Table failing = other.mirror(trades);
  const Table stopping = other.mirror(graph.time_table(1h));
  blinks.add({{"a", 1}, {"b", 2}});
  input.fail("lost");
  graph.step();
  graph.stop();
  other.step();
  other.step();
  check_error(ErrorKind::OutOfMemory, "table 'copy': 2 blink rows wait",
              [&] { (void)overflowing.size(); });
  check_error(ErrorKind::Host, "table 'trades': lost", [&] { (void)failing.size(); });
  check_error(ErrorKind::Stopped, "graph 'main' has stopped", [&] { (void)stopping.size(); });
}

TEST_CASE_FIXTURE(TwoGraphs, "mistakes with several graphs name the mend") {
  check_error(ErrorKind::GraphConflict, "mirror", [&] { (void)trades.join(other.time_table(1s)); });
  check_error(ErrorKind::InvalidArgument, "cannot be negative",
              [&] { (void)other.mirror(trades, {.delay = -1s}); });
  const Feedback loop = graph.feedback({{"Size", Type::Long}});
  check_error(ErrorKind::TypeMismatch, "'Size' is declared as long, but is double",
              [&] { loop.bind(trades.view("Size = Size / 2")); });
  check_error(ErrorKind::TypeMismatch, "is a blink table",
              [&] { loop.bind(trades.add_only_to_blink()); });
  loop.bind(trades);
  check_error(ErrorKind::InvalidArgument, "bound already", [&] { loop.bind(trades); });
}

TEST_CASE("mirrors between wall-clock graphs lose no blink row") {
  Runtime runtime({.threads = 2});
  const UpdateGraph from = runtime.graph("from", {.cycle = 1ms, .cycle_on_input = true});
  const UpdateGraph to = runtime.graph("to", {.cycle = 3ms});
  const Publisher input = from.publisher(trade_schema);
  const Table total = from.mirror(to.mirror(input.table(), {.delay = 2ms}).sum_by("Sym"));
  for (int size = 1; size <= 500; ++size) {
    input.add({{"a", size}});
    from.flush();
  }
  CHECK(eventually([&] { return text_of(total) == "a 125250"; }));
}

TEST_CASE("a generator follows its rate and the seed") {
  const auto generate = [](std::uint64_t seed) {
    Runtime runtime({.seed = seed});
    const Table rows =
        simulated_graph(runtime, "main", 1s)
            .generator({.rate = 50, .columns = "X = randomInt(0, 1000)", .poisson = true});
    runtime.run_until(Instant(100s));
    CHECK((rows.size() > 4700 && rows.size() < 5300));
    return text_of(rows.head(20));
  };
  CHECK(generate(1) == generate(1));
  CHECK(generate(1) != generate(2));
}

} // namespace tickgraph::harness
