#include "tests/harness/seeds.hpp"
#include "tests/runtime/fixture.hpp"

#include <latch>
#include <mutex>

namespace tickgraph::harness {

TEST_CASE("handles outlive the runtime, which any thread may destroy") {
  auto runtime = std::make_unique<Runtime>();
  const UpdateGraph graph = runtime->graph("main", {.cycle = 1ms});
  const InputTable input = graph.input_table(trade_schema);
  const Table fixed = runtime->empty_table(100'000).update("X = ii");
  LivenessScope scope;
  scope.manage(input.table());
  Listener listener = input.table().listen([](const Update&) {});
  input.add({{"a", 1}});
  graph.flush();
  const Snapshot snapshot = input.table().snapshot();
  std::jthread([&] { runtime.reset(); }).join();

  CHECK(snapshot.value(0, "Sym") == "a");
  CHECK(fixed.where("X % 2 == 0").size() == 50'000);
  check_error(ErrorKind::Stopped, "has stopped", [&] { input.add({{"b", 2}}); });
  check_error(ErrorKind::Stopped, "has stopped", [&] { (void)input.table().head(1); });
  check_error(ErrorKind::Stopped, "has stopped", [&] { (void)graph.publisher(trade_schema); });
  listener.stop();
  scope.release();
}

TEST_CASE("two runtimes coexist, and one may feed the other") {
  Trades first;
  Trades second;
  const Listener relay =
      first.trades.listen([&](const Update& update) { second.input.add(update.added().batch()); });
  first.tick({"a", 1});
  second.graph.step();
  CHECK(text_of(second.trades) == "a 1");
}

TEST_CASE("a thousand runtimes start and stop, while a thread that used them lives on") {
  std::latch done(1);
  std::atomic<int> stopped = 0;
  const std::jthread user([&] {
    for (std::size_t round = 0; round < 1000; ++round) {
      auto runtime = std::make_unique<Runtime>(RuntimeOptions{.threads = 1 + round % 3});
      {
        const Publisher source = runtime->graph("main", {.cycle = 50us}).publisher(trade_schema);
        const Table sums = source.table().sum_by("Sym");
        source.add({{"a", 1}});
      }
      std::jthread([&] { runtime.reset(); }).join();
      ++stopped;
    }
    done.wait();
  });
  while (stopped < 1000 &&
         eventually([&, before = stopped.load()] { return stopped > before || stopped == 1000; })) {
  }
  CHECK(stopped == 1000);
  done.count_down();
}

namespace {

/// One of several host threads that use the same graphs at random.
class RandomUser {
public:
  RandomUser(Runtime& runtime, std::span<const InputTable> inputs, std::uint64_t seed)
      : runtime_(runtime), inputs_(inputs), random_(seed) {}

  /// Returns how many rows it published.
  std::size_t act() {
    const InputTable& input = inputs_[random_.below(inputs_.size())];
    switch (random_.below(9)) {
    case 0:
    case 1:
      input.add({{std::to_string(random_.below(20)), 1}, {"x", 1}});
      return 2;
    case 2: {
      const auto opened = scope_->open();
      tables_.push_back(derive(input.table()));
      break;
    }
    case 3:
      (void)derive(input.table()).snapshot().batch();
      break;
    case 4:
      listeners_.push_back(
          any_table().listen([](const Update& update) { (void)update.modified_previous().batch(); },
                             {.queue = random_.one_in(2) ? std::optional(queue_) : std::nullopt}));
      break;
    case 5:
      queue_.poll();
      (void)any_table().snapshot().batch();
      break;
    case 6:
      tables_.clear();
      scope_.emplace();
      break;
    case 7:
      listeners_.resize(listeners_.size() / 2);
      break;
    default:
      (void)runtime_.live_tables();
      runtime_.trim();
    }
    return 0;
  }

private:
  Table derive(const Table& table) {
    const Table sums =
        table.where("Size > n", {{"n", -static_cast<int>(random_.below(2))}}).sum_by("Sym");
    return random_.one_in(2) ? sums.sort("Size").update("S = Sym + Size") : sums.tail(3);
  }

  Table any_table() { return tables_.empty() ? inputs_[0].table() : random_.pick(tables_); }

  Runtime& runtime_;
  std::span<const InputTable> inputs_;
  Random random_;
  std::optional<LivenessScope> scope_{std::in_place};
  std::vector<Table> tables_;
  ListenerQueue queue_;
  std::vector<Listener> listeners_;
};

} // namespace

TEST_CASE("eight threads create, publish, listen, snapshot and release at random") {
  RuntimeOptions options = runtime_options(1);
  options.threads = 4;
  options.settings.window_millis = 1;
  Runtime runtime(options);
  const std::array graphs = {runtime.graph("timed", {.cycle = 300us}),
                             runtime.graph("eager", {.cycle = 2ms, .cycle_on_input = true})};
  const std::array inputs = {graphs[0].input_table(trade_schema),
                             graphs[1].input_table(trade_schema)};
  const std::size_t actors = runtime.memory().actors;
  std::atomic<std::size_t> published = 0;
  {
    std::array<std::jthread, 8> threads;
    for (std::size_t index = 0; index < threads.size(); ++index) {
      threads[index] = std::jthread([&, index] {
        RandomUser user(runtime, inputs, index);
        for (int action = 0; action < 1000; ++action) {
          published += user.act();
        }
      });
    }
  }
  graphs[0].flush();
  graphs[1].flush();
  CHECK(inputs[0].table().size() + inputs[1].table().size() == published);
  CHECK(eventually([&] { return runtime.memory().actors == actors; }));
}

} // namespace tickgraph::harness
