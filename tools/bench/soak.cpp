// Measures what a host that runs for weeks depends on: memory that comes back, and cycles that slow
// readers do not hold up. docs/performance.md gives the method.

#include <tickgraph/tickgraph.hpp>

#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <numeric>
#include <random>
#include <thread>

namespace tickgraph::bench {
namespace {

using namespace std::chrono_literals;
using Timer = std::chrono::steady_clock;

double resident_megabytes() {
  std::size_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return static_cast<double>(pages) * static_cast<double>(sysconf(_SC_PAGESIZE)) / 1e6;
}

/// Runs `round` that many times, and compares the end with a tenth of the way in.
void watch_memory(std::string_view name, int rounds, Runtime& runtime,
                  const std::function<void(int)>& round) {
  double early = 0;
  for (int count = 0; count < rounds; ++count) {
    round(count);
    early = count + 1 == rounds / 10 ? resident_megabytes() : early;
  }
  const double late = resident_megabytes();
  fmt::print("{}: {:.1f} MB after a tenth, {:.1f} MB at the end ({:+.1f}%); tables hold {} bytes\n",
             name, early, late, 100 * (late / early - 1),
             runtime.memory().bytes - runtime.memory().recycler_bytes);
}

/// Runs `work` in a scope, and reports what is left of it.
void watch_leftovers(const std::function<void(Runtime&, const UpdateGraph&)>& work) {
  Runtime runtime;
  const UpdateGraph graph = runtime.graph("main", {.clock = Clock::Manual});
  const MemoryStats before = runtime.memory();
  {
    const LivenessBlock block;
    work(runtime, graph);
  }
  runtime.trim();
  const MemoryStats after = runtime.memory();
  fmt::print("  after release and trim: {} actors and {} bytes, from {} and {}\n", after.actors,
             after.bytes, before.actors, before.bytes);
}

const Schema trade_schema = {{"Sym", Type::String}, {"Size", Type::Long}};

void build_and_release(Runtime& runtime, const UpdateGraph& graph) {
  const Publisher trades = graph.publisher(trade_schema);
  watch_memory("100,000 rounds of build, tick and release", 100'000, runtime, [&](int round) {
    const LivenessBlock block;
    const Table top = trades.table()
                          .where("Size > n", {{"n", round}})
                          .update("Twice = 2 * Size")
                          .sum_by("Sym")
                          .sort("Twice")
                          .head(2);
    (void)top.listen([](const Update& update) { (void)update.added().batch(); });
    trades.add({{"a", round + 1}, {"b", round + 2}, {"c", round + 3}});
    graph.step();
  });
}

void ever_new_keys(Runtime& runtime, const UpdateGraph& graph) {
  const InputTable orders = graph.input_table(trade_schema, "Sym");
  (void)orders.table().sum_by("Sym");
  watch_memory("1,000,000 cycles of ever-new keys, 1,000 alive", 1'000'000, runtime,
               [&](int cycle) {
                 orders.add({{fmt::format("order-{}", cycle + 1000), cycle}});
                 orders.remove({{fmt::format("order-{}", cycle)}});
                 graph.step();
               });
}

/// Each second brings a hundred trades in a hundred symbols, of which one is replaced every minute.
void week_of_windows(Runtime& runtime, const UpdateGraph& /*manual*/) {
  const UpdateGraph graph = runtime.graph("week", {.cycle = 1s, .clock = Clock::Simulated});
  const Publisher trades =
      graph.publisher({{"Time", Type::Instant}, {"Sym", Type::String}, {"Price", Type::Double}});
  const Table window = trades.table().keep_last("Time", 5min);
  (void)window.agg_by({agg::count("Trades"), agg::avg("Price"), agg::max("High = Price")}, "Sym");
  (void)window.update_by({updateby::rolling_avg_time("Time", "Average = Price", 1min)}, "Sym");
  std::mt19937_64 random(1);
  std::vector<Row> rows(100);
  watch_memory("A simulated week of a five-minute keep_last", 7 * 24 * 3600, runtime,
               [&](int second) {
                 const Instant time{std::chrono::seconds(second)};
                 for (Row& row : rows) {
                   row = {time, fmt::format("S{}", second / 60 + static_cast<int>(random() % 100)),
                          static_cast<double>(random() % 10'000) / 100};
                 }
                 trades.add(rows);
                 runtime.run_until(time);
               });
  graph.stop();
}

/// A table of ten million rows under a sum, to which each cycle appends or in which it overwrites.
class BusyTable {
public:
  explicit BusyTable(bool overwrites) : overwrites_(overwrites) {
    std::vector<std::int64_t> ids(rows);
    std::iota(ids.begin(), ids.end(), 0);
    input_.add(batch_of(ids));
    graph_.step();
  }

  [[nodiscard]] const Table& table() const { return input_.table(); }

  /// The 99th percentile and the longest, in microseconds.
  std::pair<double, double> run() {
    std::vector<double> times(cycles);
    std::vector<std::int64_t> ids(100);
    for (double& time : times) {
      std::ranges::generate(ids, [&] { return static_cast<std::int64_t>(random_() % rows); });
      input_.add(batch_of(ids));
      const auto start = Timer::now();
      graph_.step();
      time = std::chrono::duration<double, std::micro>(Timer::now() - start).count();
    }
    std::ranges::sort(times);
    return {times[cycles * 99 / 100], times.back()};
  }

private:
  static constexpr std::size_t rows = 10'000'000;
  static constexpr std::size_t cycles = 10'000;

  Batch batch_of(const std::vector<std::int64_t>& ids) {
    return Batch({Column("Id", ids),
                  Column("Price", std::vector(ids.size(), static_cast<double>(random_() % 1000)))});
  }

  bool overwrites_;
  std::mt19937_64 random_{1};
  Runtime runtime_;
  UpdateGraph graph_ = runtime_.graph("main", {.clock = Clock::Manual});
  InputTable input_ = graph_.input_table({{"Id", Type::Long}, {"Price", Type::Double}},
                                         overwrites_ ? Strings("Id") : Strings());
  Table total_ = input_.table().view("Price").sum_by();
};

std::pair<double, double> run_with_sleeping_listener(BusyTable& busy) {
  const ListenerQueue queue;
  Listener listener = busy.table().listen(
      [](const Update& update) { std::this_thread::sleep_for(update.is_first() ? 0ms : 100ms); },
      {.queue = queue});
  queue.poll();
  const std::jthread consumer([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      queue.poll(10ms);
    }
  });
  const auto times = busy.run();
  listener.stop();
  return times;
}

void slow_readers(bool overwrites) {
  BusyTable busy(overwrites);
  std::array<std::vector<std::pair<double, double>>, 3> runs;
  for (int repeat = 0; repeat < 5; ++repeat) {
    runs[0].push_back(busy.run());
    runs[1].push_back(run_with_sleeping_listener(busy));
    const Snapshot held = busy.table().snapshot();
    runs[2].push_back(busy.run());
  }
  fmt::print("10,000 cycles that {} 100 rows of ten million:\n",
             overwrites ? "overwrite" : "append to");
  const std::array names = {"alone", "with a queued listener that sleeps", "with a snapshot held"};
  for (std::size_t index = 0; index < runs.size(); ++index) {
    std::ranges::sort(runs[index]);
    const auto [p99, longest] = runs[index][2];
    fmt::print("  {}: 99th percentile {:.1f} us ({:.2f}x), longest {:.0f} us\n", names[index], p99,
               p99 / runs[0][2].first, longest);
  }
}

} // namespace
} // namespace tickgraph::bench

int main(int argc, char** argv) {
  using namespace tickgraph::bench;
  const std::vector<std::pair<std::string_view, void (*)()>> runs = {
      {"rounds", [] { watch_leftovers(build_and_release); }},
      {"keys", [] { watch_leftovers(ever_new_keys); }},
      {"week", [] { watch_leftovers(week_of_windows); }},
      {"readers", [] { slow_readers(false); }},
      {"readers", [] { slow_readers(true); }}};
  if (argc > 1 && std::ranges::count(runs, argv[1], &decltype(runs)::value_type::first) == 0) {
    fmt::print(stderr, "name one of rounds, keys, week and readers, or none for all\n");
    return 2;
  }
  for (const auto& [name, run] : runs) {
    if (argc == 1 || name == argv[1]) {
      run();
    }
  }
}
