#include "tests/harness/check.hpp"

#include "tests/harness/generator.hpp"
#include "tests/harness/validator.hpp"

#include <algorithm>
#include <deque>

namespace tickgraph::harness {

struct QueryNode {
  std::string label;
  /// None for an input, which has a schema and kinds in place of a step.
  std::vector<Query> inputs{};
  Step step{};
  Schema schema{};
  std::vector<ScriptedKind> kinds{};
};

namespace {

/// Runs `work`, and puts the place before the message of whatever it throws.
void at(std::string_view place, const std::function<void()>& work) {
  try {
    work();
  } catch (const std::exception& error) {
    throw Fault(fmt::format("{}: {}", place, error.what()));
  }
}

/// Lists each node once, after its inputs.
void collect(const std::vector<Query>& queries, std::vector<Query>& nodes) {
  for (const Query& query : queries) {
    if (std::ranges::find(nodes, query) == nodes.end()) {
      collect(query->inputs, nodes);
      nodes.push_back(query);
    }
  }
}

using Validators = std::map<Query, std::shared_ptr<Validator>>;

/// One build of all the queries. Each table is recomputed from its inputs' actual rows, which were
/// checked before it, so a fault is named where it arises and rounding does not pile up.
class Build {
public:
  /// `listened` are the queries whose updates are validated as well as their rows.
  Build(std::string name, const std::vector<Query>& nodes, Validators inputs,
        const std::vector<Query>& listened)
      : name_(std::move(name)), validators_(std::move(inputs)) {
    for (const Query& node : nodes) {
      if (!node->inputs.empty()) {
        const bool listens = std::ranges::find(listened, node) != listened.end();
        at(name_ + ": " + node->label, [&] { add(node, listens); });
      }
    }
  }

  void verify() {
    for (Derived& table : derived_) {
      at(name_ + ": " + table.node->label, [&] {
        const Frame& actual = validators_.at(table.node)->verify();
        require_as_recomputed(actual, table.step.recompute(table.inputs));
      });
    }
  }

private:
  struct Derived {
    Query node;
    Step step;
    std::vector<const Frame*> inputs{};
  };

  void add(const Query& node, bool listens) {
    Derived& derived = derived_.emplace_back(Derived{node, node->step});
    std::vector<Table> tables;
    for (const Query& parent : node->inputs) {
      tables.push_back(validators_.at(parent)->table());
      derived.inputs.push_back(&validators_.at(parent)->frame());
    }
    validators_[node] = std::make_shared<Validator>(derived.step.build(tables), listens);
  }

  std::string name_;
  Validators validators_;
  std::vector<Derived> derived_;
};

/// Differs between tests, so that they do not all see the same changes.
std::uint64_t salt_of(const std::vector<Query>& queries) {
  std::uint64_t salt = 0;
  for (const Query& query : queries) {
    for (const char letter : query->label) {
      salt = salt * 131 + static_cast<unsigned char>(letter);
    }
  }
  return salt;
}

class Trial {
public:
  Trial(const std::vector<Query>& queries, const Effort& effort, std::uint64_t seed)
      : queries_(queries), effort_(effort), random_(seed ^ salt_of(queries)),
        runtime_(runtime_options(seed)), graph_(runtime_.graph("main", {.clock = Clock::Manual})) {
    collect(queries, nodes_);
    for (const Query& node : nodes_) {
      if (node->inputs.empty()) {
        // The first input goes through the kinds and layouts in turn; any others are random.
        add_source(node, sources_.empty() ? seed / 2 : random_.below(1000), seed % 2);
      }
    }
  }

  void run() {
    builds_.emplace_back("built first", nodes_, inputs_, nodes_);
    const std::int64_t late = random_.between(1, effort_.cycles / 2 + 1);
    for (int cycle = 0; cycle <= effort_.cycles; ++cycle) {
      at(fmt::format("cycle {}", cycle), [&] {
        if (cycle > 0) {
          step();
        }
        verify_sources();
        const bool builds_late = cycle >= late && builds_.size() == 1 && has_rows();
        if (builds_late) {
          builds_.emplace_back("built late", nodes_, inputs_, queries_);
          build_half_static();
        }
        for (Build& build : builds_) {
          build.verify();
        }
        if (cycle == 0 || builds_late || cycle == effort_.cycles) {
          verify_static_copy();
        }
      });
    }
  }

private:
  struct Source {
    Query node;
    ScriptedSource source;
    Generator generator;
  };

  void add_source(const Query& node, std::size_t turn, std::size_t layout_offset) {
    const ScriptedKind kind = node->kinds[turn % node->kinds.size()];
    const auto layout = static_cast<KeyLayout>((turn + turn / 6 + layout_offset) % 3);
    // Tiny tables empty their groups and windows often.
    const std::size_t rows = effort_.rows <= 300 && random_.one_in(4) ? 8 : effort_.rows;
    sources_.push_back({node, ScriptedSource(graph_, node->schema, kind),
                        Generator(node->schema, kind, layout, rows, random_.bits())});
    inputs_[node] = std::make_shared<Validator>(sources_.back().source.table());
  }

  void step() {
    for (Source& source : sources_) {
      if (std::optional<ScriptedChange> change = source.generator.next()) {
        source.source.apply(std::move(*change));
      }
    }
    graph_.step();
  }

  [[nodiscard]] bool has_rows() const { return !sources_[0].generator.frame().rows.empty(); }

  void verify_sources() {
    for (const Source& source : sources_) {
      at(source.node->label, [&] {
        require_equal("against the script", inputs_.at(source.node)->verify(),
                      source.generator.frame());
      });
    }
  }

  std::shared_ptr<Validator> static_copy(Source& source) {
    auto copy = std::make_shared<Validator>(runtime_.new_table(source.generator.batch()));
    require_equal("a static copy", copy->verify(),
                  {source.node->schema, source.generator.frame().rows});
    return copy;
  }

  void verify_static_copy() {
    Validators copies;
    for (Source& source : sources_) {
      copies[source.node] = static_copy(source);
    }
    Build("static", nodes_, copies, {}).verify();
  }

  void build_half_static() {
    if (sources_.size() > 1) {
      const std::size_t index = random_.below(sources_.size());
      Validators inputs = inputs_;
      inputs[sources_[index].node] = static_copy(sources_[index]);
      builds_.emplace_back(fmt::format("input {} static", index), nodes_, inputs, queries_);
    }
  }

  std::vector<Query> queries_;
  std::vector<Query> nodes_;
  Effort effort_;
  Random random_;
  Runtime runtime_;
  UpdateGraph graph_;
  std::deque<Source> sources_;
  Validators inputs_;
  std::deque<Build> builds_;
};

} // namespace

Step unary(std::string label, std::function<Table(const Table&)> build,
           std::function<Frame(const Frame&)> recompute) {
  return {std::move(label),
          [build = std::move(build)](const std::vector<Table>& inputs) { return build(inputs[0]); },
          [recompute = std::move(recompute)](const std::vector<const Frame*>& inputs) {
            return recompute(*inputs[0]);
          }};
}

Query input(const Strings& columns, const std::vector<ScriptedKind>& kinds) {
  using enum ScriptedKind;
  static const std::vector any_kind{General, General, General, AppendOnly, Blink, AddOnly};
  return std::make_shared<QueryNode>(QueryNode{
      .label = "input", .schema = schema_of(columns), .kinds = kinds.empty() ? any_kind : kinds});
}

Query operator|(const Query& query, Step step) {
  QueryNode node{.label = query->label + " | " + step.label, .inputs = step.other_inputs};
  node.inputs.insert(node.inputs.begin(), query);
  node.step = std::move(step);
  return std::make_shared<QueryNode>(std::move(node));
}

void run(const std::vector<Query>& queries, const Effort& effort, std::uint64_t seed) {
  Trial(queries, effort, seed).run();
}

void check(const std::vector<Query>& queries, const Effort& effort) {
  for_each_seed(effort.seeds, [&](std::uint64_t seed) { run(queries, effort, seed); });
}

} // namespace tickgraph::harness
