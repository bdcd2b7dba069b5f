#include "tests/operators/history/script.hpp"

namespace tickgraph::harness {

Script::Script(const Strings& columns, std::uint64_t seed, std::size_t rows, Instant start)
    : kind(seed / 2 % 6 < 4 ? static_cast<ScriptedKind>(seed / 2 % 6) : ScriptedKind::General),
      runtime(runtime_options(seed)),
      graph(runtime.graph("main", {.cycle = 10ns, .clock = Clock::Manual, .start = start})),
      source(graph, schema_of(columns), kind),
      generator(schema_of(columns), kind, static_cast<KeyLayout>(seed % 3), rows, seed) {}

ScriptedChange Script::step() {
  const std::optional<ScriptedChange> change = generator.next();
  if (change) {
    source.apply(*change);
  }
  graph.step();
  return change.value_or(ScriptedChange());
}

void check_flat_memory(const Runtime& runtime, int cycles, const std::function<void(int)>& cycle) {
  std::array<std::size_t, 2> peaks{};
  for (int count = 0; count < cycles; ++count) {
    cycle(count);
    std::size_t& peak = peaks[2 * count / cycles];
    peak = std::max(peak, runtime.memory().bytes);
  }
  CHECK(peaks[1] < peaks[0] * 11 / 10);
}

} // namespace tickgraph::harness
