#include "tests/simulation/growth.hpp"

#include "tests/harness/history_steps.hpp"
#include "tests/harness/join_steps.hpp"
#include "tests/harness/merge_steps.hpp"
#include "tests/harness/partition_steps.hpp"
#include "tests/simulation/probes.hpp"
#include "tests/simulation/sources.hpp"

#include <tickgraph/data_index.hpp>

#include <algorithm>
#include <atomic>

namespace tickgraph::harness {
namespace {

/// Stands for a step's other input, which the network supplies.
const Query other;

bool any_table(const Node& /*node*/) { return true; }

/// The scalar columns that `node` has too.
Fits shared_with(const Node& node) {
  return [&schema = node.frame().schema](const Field& field) {
    return is_scalar(field) && std::ranges::find(schema, field) != schema.end();
  };
}

Duration any_delay(Random& random) {
  return Duration(random.pick<std::int64_t>({0, 0, 9, 10, 35}));
}

} // namespace

Growth::Growth(Runtime& runtime, const std::vector<UpdateGraph>& graphs, Network& network,
               Random& random, std::size_t rows)
    : runtime_(runtime), graphs_(graphs), network_(network), random_(random), rows_(rows),
      schema_(any_schema(random)) {}

void Growth::add_source() {
  network_.add(any_source(runtime_, any_graph(), schema_, rows_, random_));
}

void Growth::add_any() {
  using Add = void (Growth::*)(Node&);
  const std::vector<std::pair<Add, std::size_t>> weights{
      {&Growth::add_unary, 24},     {&Growth::add_again, 2},       {&Growth::add_join, 8},
      {&Growth::add_as_of_join, 2}, {&Growth::add_merge, 3},       {&Growth::add_partitions, 4},
      {&Growth::add_snapshots, 2},  {&Growth::add_time_window, 1}, {&Growth::add_mirror, 3},
      {&Growth::add_loop, 1},       {&Growth::add_trap, 1},        {&Growth::add_probe, 3},
      {&Growth::add_index_table, 1}};
  std::vector<Add> choices;
  for (const auto& [add, weight] : weights) {
    choices.insert(choices.end(), weight, add);
  }
  // The later of two, so that graphs grow deep.
  const std::vector<Node*> nodes = network_.nodes(any_table);
  if (nodes.empty()) {
    throw Unfit();
  }
  const std::size_t first = random_.below(nodes.size());
  Node& node = *nodes[std::max(first, random_.below(nodes.size()))];
  (this->*random_.pick(choices))(node);
}

Node& Growth::partner(const Node& node, const Test& fits) {
  return *pick_from(random_, network_.nodes([&](const Node& one) {
    return (one.graph == node.graph || one.graph == nullptr || node.graph == nullptr) && fits(one);
  }));
}

Node& Growth::chain(Node& parent, const Steps& steps) {
  Node* last = &parent;
  for (const Step& step : steps) {
    last = &network_.add(step, {last});
  }
  return *last;
}

void Growth::add_unary(Node& parent) {
  Picker pick = picker(parent);
  const auto draw = random_.pick<Steps (*)(Picker&)>(
      {draw_exact, draw_exact, draw_exact, draw_exact, draw_aggregation, draw_aggregation,
       draw_aggregation, draw_history, is_large() ? draw_exact : draw_window});
  chain(parent, draw(pick));
}

/// The same operation again, which memoization may answer only with what a new table would show.
void Growth::add_again(Node& twin) {
  if (twin.parents.empty() || twin.has_sprung) {
    throw Unfit();
  }
  network_.add(twin.step, twin.parents);
}

void Growth::add_join(Node& left) {
  Node& right = partner(left, any_table);
  Picker pick = picker(left);
  const Strings on = pick.some(shared_with(right), 1, 2);
  const std::string column = picker(right).one(is_any);
  const std::string joins = pick.name_like(column) + " = " + column;
  const auto bits = random_.pick<std::int64_t>({0, 1, 10});
  // Pairs multiply, so few rows are joined in that way.
  const auto few = [&] { return &chain(right, {tail(is_large() ? 3 : 12)}); };
  switch (random_.below(8)) {
  case 0:
    network_.add(natural_join(other, on, joins), {&left, &chain(right, {all_by("last", on)})});
    break;
  case 1:
    network_.add(
        natural_join(other, on, joins,
                     random_.one_in(2) ? NaturalJoinType::FirstMatch : NaturalJoinType::LastMatch),
        {&left, &right});
    break;
  case 2: {
    const std::string count = pick.name_like("Qty");
    network_.add(exact_join(other, on, count), {&left, &chain(left, {count_by(count, on)})});
    break;
  }
  case 3:
    network_.add(join(other, on, joins, bits),
                 {&left, is_large() || random_.one_in(2) ? few() : &right});
    break;
  case 4:
    network_.add(left_outer_join(other, on, joins, bits), {&left, few()});
    break;
  case 5:
    network_.add(full_outer_join(other, on, joins), {&left, few()});
    break;
  case 6:
    network_.add(where_in(other, on), {&left, &right});
    break;
  default:
    network_.add(where_not_in(other, on), {&left, few()});
  }
}

void Growth::add_as_of_join(Node& left) {
  Node& right = partner(left, any_table);
  Picker pick = picker(left);
  Strings keys = pick.some(shared_with(right), 1, 3);
  const std::string stamp = keys.back();
  keys.pop_back();
  const std::string column = picker(right).one(is_any);
  const auto comparison = random_.pick<std::string>({">=", ">", "<=", "<"});
  network_.add(as_of(other, keys, stamp, comparison, column, pick.name_like(column)),
               {&left, is_large() ? &chain(right, {tail(40)}) : &right});
}

void Growth::add_index_table(Node& parent) {
  // Tables with the same rows share an index, which holds the first of them.
  network_.allow_unknown_holders();
  const Strings keys = picker(parent).some(is_indexable, 1, 2);
  const bool is_shared = has_data_index(parent.table(), keys);
  Node& index = chain(parent, {index_table(keys)});
  if (is_shared) {
    network_.release(index); // It may neither hold `parent` nor fail with it.
  }
}

void Growth::add_merge(Node& first) {
  std::vector<Node*> inputs{&first};
  for (std::size_t count = 1 + random_.below(2); count > 0; --count) {
    const Node* ticking = *std::ranges::max_element(
        inputs, {}, [](const Node* node) { return node->graph != nullptr; });
    inputs.push_back(&partner(
        *ticking, [&](const Node& one) { return one.frame().schema == first.frame().schema; }));
  }
  const std::vector<Query> others(inputs.size() - 1);
  if (random_.one_in(3)) {
    const Strings order_by = picker(first).some(is_scalar, 1, 2);
    const std::vector order(order_by.size(), static_cast<SortDirection>(random_.below(2)));
    for (Node*& input : inputs) {
      input = &chain(*input, {sort(order_by, order)});
    }
    network_.add(merge_sorted_with(others, order_by, order), inputs);
  } else {
    network_.add(merge_with(others), inputs);
  }
}

void Growth::add_partitions(Node& parent) {
  if (parent.frame().traits.blink) {
    throw Unfit();
  }
  Partitioning partitioning{.by = picker(parent).some(is_scalar, 1, 2),
                            .together = random_.one_in(2)};
  std::vector<Node*> inputs{&parent};
  // The twins give the columns that each next step can use.
  Frame shape = parent.frame();
  for (std::size_t left = random_.below(4); left > 0; --left) {
    Picker pick(random_, shape, parent.graph != nullptr);
    if (left == 1 && !is_large() && random_.one_in(4)) {
      Node& right = partner(parent, any_table);
      inputs.push_back(&right);
      const std::string column = picker(right).one(is_any);
      partitioning.steps.push_back(natural_join(other, pick.one(shared_with(right)),
                                                pick.name_like(column) + " = " + column,
                                                NaturalJoinType::LastMatch));
      break;
    }
    const auto draw =
        left > 1 ? draw_exact
                 : random_.pick<Steps (*)(Picker&)>(
                       {draw_exact, draw_aggregation, is_large() ? draw_exact : draw_window});
    for (const Step& step : draw(pick)) {
      partitioning.steps.push_back(step);
      if (left > 1) {
        shape = Step(step).recompute({&shape});
        shape.keys.resize(shape.rows.size());
      }
    }
  }
  network_.add(random_.pick<decltype(&merged)>(
                   {merged, merged, merged, first_constituent, keys_of})(partitioning),
               inputs);
}

void Growth::add_snapshots(Node& source) {
  Node& trigger = partner(source, [](const Node& one) {
    return one.graph != nullptr && (one.frame().traits.append_only || one.frame().traits.blink);
  });
  const std::string column = picker(trigger).one(is_any);
  SnapshotWhenOptions options{.stamp_cols = picker(source).name_like(column) + " = " + column};
  if (trigger.frame().traits.append_only && random_.one_in(3)) {
    options.history = true;
    network_.add(snapshot_when(other, options), {&source, &chain(trigger, {slice(0, 4)})});
    return;
  }
  options.initial = random_.one_in(2);
  options.incremental = random_.one_in(2);
  network_.add(snapshot_when(other, options), {&source, &trigger});
}

void Growth::add_time_window(Node& parent) {
  if (parent.graph == nullptr) {
    throw Unfit();
  }
  Picker pick = picker(parent);
  const std::string number = pick.one(is_addable_integer);
  const std::string time = pick.name_like("Time");
  const Twin instants{fmt::format("{} = epochNanosToInstant({})", time, number), Type::Instant,
                      [=](const RowView& row) {
                        return row[number].is_null()
                                   ? Value()
                                   : Value(Instant(Duration(row[number].as_long())));
                      }};
  chain(parent,
        {update({instants}), keep_last(*parent.graph, time, Duration(random_.between(1, 200)))});
}

void Growth::add_mirror(Node& sender) {
  if (sender.graph == nullptr) {
    throw Unfit();
  }
  const UpdateGraph& graph = any_graph();
  const Duration delay = any_delay(random_);
  const auto delivery = std::make_shared<Delivery>(graph, delay, sender.frame());
  network_.add({.graph = &graph,
                .step = {fmt::format("mirror in {}, {} later", graph.name(), to_string(delay)),
                         [=, table = sender.table()](const auto&) {
                           return graph.mirror(table, {.delay = delay});
                         },
                         [=](const auto&) { return delivery->receive(); }},
                .delivery = delivery,
                .sender = &sender});
}

/// Some rows of `parent` go round again, or those of any table like it come back through a
/// feedback.
void Growth::add_loop(Node& parent) {
  const UpdateGraph& graph = parent.graph != nullptr ? *parent.graph : any_graph();
  const Frame empty{.schema = parent.frame().schema,
                    .traits = {.blink = parent.frame().traits.blink}};
  const Duration delay = any_delay(random_);
  const auto delivery = std::make_shared<Delivery>(graph, delay, empty);
  const auto feedback = std::make_shared<std::unique_ptr<Feedback>>();
  const auto build = [=](const auto&) {
    *feedback = std::make_unique<Feedback>(
        graph.feedback(empty.schema, empty.traits.blink, {.delay = delay}));
    return (*feedback)->table();
  };
  Node& entry = network_.add({.graph = &graph,
                              .step = {fmt::format("feedback, {} later", to_string(delay)), build,
                                       [=](const auto&) { return delivery->receive(); }},
                              .delivery = delivery,
                              .is_feedback = true});
  Node& both = network_.add(merge_with({other}), {&parent, &entry});
  Picker pick = picker(both);
  Node& round = chain(both, {empty.traits.blink ? draw_filter(pick) : tail(30)});
  Node& alike = *random_.pick(network_.nodes([&](const Node& one) {
    return one.frame().schema == empty.schema && one.frame().traits.blink == empty.traits.blink;
  }));
  network_.bind(entry, **feedback, random_.one_in(2) ? round : alike);
}

/// A filter whose function throws after a number of rows.
void Growth::add_trap(Node& parent) {
  const auto fuse = std::make_shared<std::atomic<std::int64_t>>(
      std::ssize(parent.frame().rows) + random_.between(0, 3 * static_cast<std::int64_t>(rows_)));
  const std::string name = fmt::format("trap{}", ++traps_);
  runtime_.register_function(
      name, per_value([=] { return --*fuse >= 0 ? true : throw std::runtime_error(planted); },
                      Purity::Impure));
  network_.add({.parents = {&parent},
                .step = where(name + "()", [](const RowView&) { return true; }),
                .has_sprung = [=] { return *fuse < 0; }});
}

void Growth::add_probe(Node& node) {
  const auto make =
      random_.pick<decltype(&follow)>({follow, look_up, look_up, walk_tree, walk_rollup});
  const bool lasts = !node.frame().traits.blink;
  if (!node.is_held || (make == follow && (!lasts || node.graph == nullptr)) ||
      (make == walk_rollup && (!lasts || is_large()))) {
    throw Unfit();
  }
  if (make == look_up) {
    // Tables with the same rows share an index, which holds the first of them.
    network_.allow_unknown_holders();
  }
  Picker pick = picker(node);
  network_.watch(node, [&] { return make(node.table(), pick); });
}

} // namespace tickgraph::harness
