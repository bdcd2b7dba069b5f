#include "operators/operations.hpp"
#include "tests/runtime/fixture.hpp"
#include "tests/simulation/growth.hpp"

namespace tickgraph::harness {
namespace {

RuntimeOptions any_options(std::uint64_t seed, Random& random) {
  RuntimeOptions options = runtime_options(seed);
  Settings& settings = options.settings;
  settings.memoize_results = !random.one_in(3);
  settings.minimum_ungroup_base = random.pick<std::int64_t>({1, 10});
  settings.data_index_for_where_threshold = random.pick<double>({0.0625, 1});
  settings.array_pools.capacity.by_default = random.pick<std::int64_t>({1, 1024});
  if (random.one_in(4)) {
    options.trace.sink = [](std::string_view /*lines*/) {};
  }
  return options;
}

struct Shape {
  /// About how large the sources grow; each seed takes one of these.
  std::vector<std::size_t> rows;
  int actions;
  /// The cycles that one action runs.
  int cycles = 1;
};

/// Three graphs, each stepped at random, so that mirrors lag by any number of cycles.
struct World {
  explicit World(std::uint64_t seed)
      : random(seed), options(any_options(seed, random)), runtime(options) {
    for (const char* name : {"first", "second", "third"}) {
      graphs.push_back(start_graph(name));
    }
  }

  UpdateGraph start_graph(const std::string& name) {
    return runtime.graph(name, {.cycle = 10ns, .clock = Clock::Manual, .start = Instant(-100ns)});
  }

  /// Grows, feeds and releases tables, and calls `after` each time.
  void run(const Shape& shape, const std::function<void()>& after) {
    const std::size_t rows = random.pick(shape.rows);
    Network network(random, 4 * rows + 100, options.settings.memoize_results);
    Growth growth(runtime, graphs, network, random, rows);
    for (int done = 0; done < shape.actions; ++done) {
      const std::vector<Node*> held = network.nodes([](const Node& node) { return node.is_held; });
      const std::size_t action = random.below(40);
      try {
        if (held.size() < 3 || action == 0) {
          growth.add_source();
        } else if (held.size() > 40 || action < 4) {
          network.release(*random.pick(held));
        } else if (action == 4 && random.one_in(8)) {
          UpdateGraph& graph = graphs[random.below(graphs.size())];
          network.stop(graph);
          graph = start_graph(graph.name());
        } else if (action < 20) {
          growth.add_any();
        } else {
          for (int cycle = 0; cycle < shape.cycles; ++cycle) {
            network.cycle(graphs[random.below(graphs.size())]);
          }
        }
      } catch (const Unfit&) {
        --done;
      }
      after();
    }
  }

  Random random;
  RuntimeOptions options;
  Runtime runtime;
  std::vector<UpdateGraph> graphs;
};

void simulate(std::uint64_t seed, const Shape& shape) {
  World world(seed);
  const MemoryStats before = world.runtime.memory();
  world.run(shape, [] {});

  MemoryStats after;
  const bool is_clean = eventually([&] {
    std::ranges::for_each(world.graphs, &UpdateGraph::step);
    world.runtime.trim();
    after = world.runtime.memory();
    return after.actors == before.actors && after.bytes == before.bytes;
  });
  require(is_clean, "{} actors and {} bytes are left, of {} and {}", after.actors, after.bytes,
          before.actors, before.bytes);
}

} // namespace

TEST_CASE("random graphs match recomputation, and leave nothing behind") {
  for_each_seed(32, [](std::uint64_t seed) { simulate(seed, {{6, 25, 25, 80}, 150}); });
}

TEST_CASE("so do random graphs of tables with several blocks") {
  for_each_seed(1, [](std::uint64_t seed) { simulate(seed, {{6000}, 80}); });
}

TEST_CASE("so do random graphs that run until dead keys and strings are freed") {
  for_each_seed(1, [](std::uint64_t seed) { simulate(seed, {{150}, 60, 40}); });
}

TEST_CASE("random graphs draw every operation") {
  std::set<std::string> missing;
  for (const OperationKind& kind : operation_kinds()) {
    missing.insert(kind.name);
  }
  for (std::uint64_t seed = 0; seed < 400 && !missing.empty(); seed += 2) {
    World world(seed);
    world.run({{4}, 100}, [&] {
      for (const TableStats& table : world.runtime.live_tables()) {
        missing.erase(table.operation);
      }
    });
  }
  CHECK(joined({missing.begin(), missing.end()}) == "");
}

} // namespace tickgraph::harness
