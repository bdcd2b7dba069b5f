#include "tests/harness/history_steps.hpp"
#include "tests/operators/history/script.hpp"

#include <tickgraph/tickgraph.hpp>

namespace tickgraph::harness {
namespace {

using enum ErrorKind;

const Schema timed = {{"T", Type::Instant}, {"Id", Type::Long}};

/// The first column gives the times, in nanoseconds. The clock starts at -100.
void check_window(const std::string& times, Duration duration, std::size_t rows,
                  std::uint64_t seeds) {
  for_each_seed(seeds, [&](std::uint64_t seed) {
    Script script({times, "Name"}, seed, rows, Instant(-100ns));
    for (std::uint64_t cycle = 0; cycle < seed % 5; ++cycle) {
      script.step();
    }
    Validator input(
        script.source.table().update(fmt::format("{0} = epochNanosToInstant({0})", times)));
    const Step step = keep_last(script.graph, times, duration);
    Validator window(step.build({input.table()}));
    for (int cycle = 0; cycle < 30; ++cycle, script.step()) {
      require_equal("the window", window.verify(), step.recompute({&input.verify()}));
    }
  });
}

} // namespace

TEST_CASE("keep_last follows the clock, with times in any order") {
  check_window("Qty", 35ns, 150, 24);
  check_window("Rising", 20ns, 150, 12);
  check_window("Falling", 250ns, 150, 12);
}

TEST_CASE("keep_last drops rows when no input arrives") {
  Runtime runtime({.simulation_start = Instant()});
  const UpdateGraph graph = runtime.graph("main", {.cycle = 1s, .clock = Clock::Simulated});
  const Publisher source = graph.publisher(timed);
  const Table window = source.table().keep_last("T", 5min).view("Id");
  source.add({{Instant(1min), 1}, {Instant(), 2}, {Instant(-1h), 3}, {nullptr, 4}});
  runtime.run_until(Instant(5min));
  CHECK(text_of(window) == "1, 2");
  runtime.run_until(Instant(5min + 1s));
  CHECK(text_of(window) == "1");
  runtime.run_until(Instant(24h));
  CHECK(text_of(window).empty());
  // The rows came, blinked out, and left one by one.
  CHECK(graph.stats().cycles == 4);
}

TEST_CASE("keep_last of a static table reads the clock once") {
  Runtime runtime({.simulation_start = Instant(10s)});
  const Table rows = runtime.empty_table(10).update({"Id = ii", "T = epochSecondsToInstant(ii)"});
  const Table first = rows.keep_last("T", 3s);
  runtime.run_until(Instant(10'500ms));
  CHECK(text_of(rows.keep_last("T", 3s).view("Id")) == "8, 9");
  CHECK(text_of(first.view("Id")) == "7, 8, 9");
  CHECK(rows.keep_last("T", Duration::max()).size() == 10);
}

TEST_CASE_FIXTURE(ManualGraph, "keep_last needs instants and a positive duration") {
  const Table rows = graph.input_table(timed).table();
  check_error(TypeMismatch, "'Id' is long", [&] { (void)rows.keep_last("Id", 1s); });
  check_error(UnknownName, "'Time'", [&] { (void)rows.keep_last("Time", 1s); });
  check_error(InvalidArgument, "positive", [&] { (void)rows.keep_last("T", 0s); });
}

TEST_CASE("a window under an aggregation and a rolling average holds flat memory") {
  Runtime runtime;
  const UpdateGraph graph = runtime.graph("main", {.cycle = 1s, .clock = Clock::Simulated});
  const Publisher trades = graph.publisher(timed);
  const Table window = trades.table().keep_last("T", 5min).update("Sym = Id");
  const Table counts = window.agg_by({agg::count("N")}, "Sym");
  const Table averages = window.update_by({updateby::rolling_avg_time("T", "A = Id", 1min)}, "Sym");
  check_flat_memory(runtime, 2 * 3600, [&](int second) {
    const Instant time(second * 1s);
    trades.add(std::vector(30, Row{time, second}));
    runtime.run_until(time);
  });
  CHECK(averages.size() == 301 * 30);
  CHECK(counts.size() == 301);
  runtime.run_until(Instant(3h));
  CHECK(averages.size() + counts.size() == 0);
}

TEST_CASE_FIXTURE(ManualGraph, "a row whose time keeps falling leaves no trail") {
  const InputTable input = graph.input_table(timed, "Id");
  const Table window = input.table().keep_last("T", 1s);
  check_flat_memory(runtime, 20'000, [&](int cycle) {
    input.add({{Instant(10'000h - cycle * 1s), 1}});
    graph.step();
  });
  CHECK(window.size() == 1);
}

} // namespace tickgraph::harness
