#include "tests/harness/generator.hpp"
#include "tests/harness/links.hpp"
#include "tests/harness/seeds.hpp"
#include "tests/harness/validator.hpp"
#include "tests/runtime/fixture.hpp"

#include <deque>
#include <list>
#include <set>

namespace tickgraph::harness {
namespace {

/// A table under test, held by a scope of its own.
struct Node {
  std::size_t graph = 0;
  const Node* parent = nullptr;
  Step step{};
  LivenessScope scope{};
  std::optional<Validator> validator{};
};

/// Grows, feeds, fails and releases random tables in several graphs.
class Simulation {
public:
  Simulation(std::vector<UpdateGraph> graphs, std::uint64_t seed)
      : graphs_(std::move(graphs)), random_(seed) {
    for (const ScriptedKind kind :
         {ScriptedKind::General, ScriptedKind::AppendOnly, ScriptedKind::AddOnly}) {
      const std::size_t graph = random_.below(graphs_.size());
      const auto layout = static_cast<KeyLayout>(random_.below(3));
      sources_.push_back({ScriptedSource(graphs_[graph], schema_, kind),
                          Generator(schema_, kind, layout, 60, random_.bits())});
      const Frame& script = sources_.back().generator.frame();
      add(graph, nullptr,
          {"source", [&](const auto&) { return sources_.back().source.table(); },
           [&script](const auto&) { return script; }});
    }
  }

  void act() {
    Node& node = *std::next(nodes_.begin(), static_cast<long>(random_.below(nodes_.size())));
    const std::size_t action = random_.below(12);
    if (action < 5) {
      grow(node);
    } else if (action == 5 && node.parent != nullptr) {
      release(node);
    } else if (action == 6) {
      fail_new_branch(node.graph);
    } else {
      cycle();
    }
  }

private:
  struct Source {
    ScriptedSource source;
    Generator generator;
  };

  Node& add(std::size_t graph, const Node* parent, Step step) {
    Node& node = nodes_.emplace_back();
    node.graph = graph;
    node.parent = parent;
    node.step = std::move(step);
    const auto opened = node.scope.open();
    node.validator.emplace(node.step.build(parent != nullptr
                                               ? std::vector{parent->validator->table()}
                                               : std::vector<Table>()),
                           !random_.one_in(3));
    verify(node);
    return node;
  }

  /// Mirrors lead only to later graphs, so stepping the graphs in order brings all up to date.
  Node& grow(const Node& parent) {
    const std::size_t next = parent.graph + 1;
    if (next == graphs_.size() || !random_.one_in(4)) {
      return add(parent.graph, &parent, random_.pick(links_));
    }
    return add(next, &parent,
               unary(
                   "mirror", [this, next](const Table& from) { return graphs_[next].mirror(from); },
                   [](const Frame& from) { return Frame{from.schema, from.rows}; }));
  }

  void release(const Node& top) {
    std::set<const Node*> branch{&top};
    for (const Node& node : nodes_) {
      if (branch.contains(node.parent)) {
        branch.insert(&node);
      }
    }
    nodes_.remove_if([&](const Node& node) { return branch.contains(&node); });
  }

  /// A failure must reach every descendant, across mirrors, and no other table.
  void fail_new_branch(std::size_t graph) {
    const InputTable input = graphs_[graph].input_table(schema_);
    const Node& root = add(graph, nullptr,
                           {"doomed", [&](const auto&) { return input.table(); },
                            [this](const auto&) { return Frame{schema_}; }});
    const Table last = grow(grow(grow(root))).validator->table();
    input.fail("planted");
    step_graphs();
    check_error(ErrorKind::Host, "planted", [&] { (void)last.size(); });
    release(root);
    verify_all();
  }

  void cycle() {
    for (Source& source : sources_) {
      if (std::optional<ScriptedChange> change = source.generator.next()) {
        source.source.apply(std::move(*change));
      }
    }
    step_graphs();
    verify_all();
  }

  void step_graphs() {
    for (UpdateGraph& graph : graphs_) {
      graph.step();
    }
  }

  void verify_all() { std::ranges::for_each(nodes_, verify); }

  static void verify(Node& node) {
    const Frame* input = node.parent != nullptr ? &node.parent->validator->frame() : nullptr;
    require_equal(node.step.label, node.validator->verify(), node.step.recompute({input}));
  }

  std::vector<UpdateGraph> graphs_;
  Random random_;
  Schema schema_ = schema_of(link_columns());
  std::vector<Step> links_ = links();
  std::deque<Source> sources_;
  /// Parents come before their children.
  std::list<Node> nodes_;
};

} // namespace

TEST_CASE("random graphs match recomputation, and leave nothing behind") {
  for_each_seed(60, [](std::uint64_t seed) {
    Runtime runtime(runtime_options(seed));
    std::vector<UpdateGraph> graphs;
    for (const char* name : {"first", "second", "third"}) {
      graphs.push_back(runtime.graph(name, {.clock = Clock::Manual}));
    }
    const MemoryStats before = runtime.memory();
    {
      Simulation simulation(graphs, seed);
      for (int action = 0; action < 80; ++action) {
        simulation.act();
      }
    }
    const bool is_clean = eventually([&] {
      for (UpdateGraph& graph : graphs) {
        graph.step();
      }
      runtime.trim();
      return runtime.memory().actors == before.actors;
    });
    require(is_clean, "{} actors are left of {}", runtime.memory().actors, before.actors);
    runtime.trim();
    require(runtime.memory().bytes == before.bytes, "{} bytes are held, and {} were at first",
            runtime.memory().bytes, before.bytes);
  });
}

} // namespace tickgraph::harness
