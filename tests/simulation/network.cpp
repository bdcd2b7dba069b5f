#include "tests/simulation/network.hpp"

#include <algorithm>

namespace tickgraph::harness {
namespace {

bool says(const Error& error, std::string_view words) {
  return std::string_view(error.what()).find(words) != std::string_view::npos;
}

/// The one limit that random tables reach: joins, merges and `ungroup` widen row keys.
bool lacks_row_keys(const Error& error) { return says(error, " bits"); }

std::optional<Error> error_of(const std::function<void()>& call) {
  try {
    call();
    return {};
  } catch (const Error& error) {
    return error;
  }
}

/// Runs `work`, and puts the node's recipe after the message of whatever goes wrong.
void at(const Node& node, const std::function<void()>& work) {
  try {
    work();
  } catch (const Unfit&) {
    throw;
  } catch (const std::exception& error) {
    std::string message = error.what();
    for (const auto& [number, line] : node.recipe) {
      message += fmt::format("\n  {}: {}", number, line);
    }
    throw Fault(message);
  }
}

void while_open(const Node& node, const std::function<void()>& work) {
  if (node.scope) {
    const auto opened = node.scope->open();
    work();
  } else {
    work();
  }
}

bool has_parent_in(const Node& node, const std::set<const Node*>& nodes) {
  return std::ranges::any_of(node.parents, [&](const Node* one) { return nodes.contains(one); });
}

/// Each twin starts from its parents' actual rows, so a fault is named where it arises.
void verify(Node& node) {
  std::vector<const Frame*> inputs;
  inputs.reserve(node.parents.size());
  for (const Node* parent : node.parents) {
    inputs.push_back(&parent->frame());
  }
  const Frame& actual = node.validator->verify();
  require_as_recomputed(actual, node.twin(inputs));
  for (const Probe& probe : node.probes) {
    probe(actual);
  }
}

/// Whether the table has failed, which it must do just if the model gives it a cause.
bool has_failed(const Node& node, bool has_failed_parent) {
  const std::optional<Error> error = error_of([&] { (void)node.table().size(); });
  const bool must = has_failed_parent || (node.has_sprung && node.has_sprung()) ||
                    (node.delivery && node.delivery->must_fail());
  if (!error) {
    require(!must, "the table has not failed");
    return false;
  }
  const bool may = must || (node.delivery && node.delivery->may_fail());
  require(lacks_row_keys(*error) || (may && (says(*error, planted) || says(*error, "fed it") ||
                                             error->kind() == ErrorKind::Stopped)),
          "the table failed: {}", error->what());
  require(error_of([&] { (void)node.table().reverse(); }).has_value(),
          "a failed table can be built upon");
  return true;
}

void require_released(const Node& node) {
  for (const TableStats& table : node.graph->table_stats()) {
    require(table.name != node.table().name(), "the table is still held by {}",
            joined(table.holders));
  }
  const std::optional<Error> error = error_of([&] { (void)node.table().size(); });
  require(error && error->kind() == ErrorKind::Liveness, "a released table can be read");
}

} // namespace

Table Network::build(Node& node) {
  std::vector<Table> inputs;
  inputs.reserve(node.parents.size());
  for (const Node* parent : node.parents) {
    inputs.push_back(parent->table());
  }
  try {
    if (!node.scope || random_.one_in(2)) {
      return node.step.build(inputs);
    }
    LivenessBlock block;
    Table table = node.step.build(inputs);
    block.preserve(table);
    return table;
  } catch (const Error& error) {
    if (lacks_row_keys(error)) {
      throw Unfit();
    }
    throw;
  }
}

Node& Network::add(Step step, std::vector<Node*> parents) {
  return add({.parents = std::move(parents), .step = std::move(step)});
}

Node& Network::add(Node node) {
  std::string line = node.step.label;
  std::vector<Node*> inputs = node.parents;
  inputs.push_back(node.sender);
  std::erase(inputs, nullptr);
  for (const Node* input : inputs) {
    node.recipe.insert(input->recipe.begin(), input->recipe.end());
    line += fmt::format(" <{}", input->recipe.rbegin()->first);
    node.graph = node.graph != nullptr ? node.graph : input->graph;
  }
  node.recipe[++made_] = line;
  node.twin = node.step.recompute;
  if (knows_all_holders_ || !random_.one_in(4)) {
    node.scope = std::make_unique<LivenessScope>();
  }
  at(node, [&] {
    while_open(node, [&] {
      const Table table = build(node);
      if (table.size() > most_rows_) {
        throw Unfit();
      }
      node.validator = std::make_unique<Validator>(table, !random_.one_in(3));
    });
    verify(node);
  });
  if (!node.table().is_ticking()) {
    node.graph = nullptr;
    node.parents.clear();
    // The scope may hold ticking tables that were made on the way, and now serve nothing.
    node.scope = std::make_unique<LivenessScope>();
  }
  return nodes_.emplace_back(std::move(node));
}

void Network::bind(Node& node, const Feedback& feedback, Node& sender) {
  node.recipe.rbegin()->second += fmt::format(" <{}", sender.recipe.rbegin()->first);
  at(node, [&] { while_open(node, [&] { feedback.bind(sender.table()); }); });
  node.delivery->send(sender.frame());
  node.sender = sender.graph != nullptr ? &sender : nullptr;
}

void Network::watch(Node& node, const std::function<Probe()>& make) {
  at(node, [&] {
    while_open(node, [&] { node.probes.push_back(make()); });
    node.probes.back()(node.frame());
  });
}

void Network::cycle(const UpdateGraph& graph) {
  const std::vector<Node*> members = nodes([&](const Node& node) { return node.graph == &graph; });
  for (const Node* node : members) {
    if (node->feed) {
      node->feed();
    }
  }
  graph.step();

  Nodes failed;
  Nodes too_large;
  for (Node* node : members) {
    at(*node, [&] {
      if (!has_parent_in(*node, too_large) && has_failed(*node, has_parent_in(*node, failed))) {
        failed.insert(node);
      } else if (has_parent_in(*node, too_large) || node->table().size() > most_rows_) {
        too_large.insert(node);
      } else {
        verify(*node);
      }
    });
  }
  for (Node& node : nodes_) {
    if (node.sender != nullptr && node.sender->graph == &graph && !failed.contains(node.sender)) {
      node.delivery->send(node.sender->frame());
    }
  }
  break_deliveries_from(failed);
  too_large.merge(failed);
  cut(std::move(too_large));
}

void Network::stop(const UpdateGraph& graph) {
  graph.stop();
  Nodes stopped;
  for (const Node* node : nodes([&](const Node& one) { return one.graph == &graph; })) {
    const std::optional<Error> error = error_of([&] { (void)node->table().size(); });
    at(*node, [&] { require(error && error->kind() == ErrorKind::Stopped, "it has not stopped"); });
    stopped.insert(node);
  }
  break_deliveries_from(stopped);
  cut(std::move(stopped));
}

void Network::break_deliveries_from(const Nodes& senders) {
  for (Node& node : nodes_) {
    if (senders.contains(node.sender)) {
      node.delivery->break_off();
      node.sender = nullptr;
      // The mirror holds a failed table, and so its parents, until it fails too.
      allow_unknown_holders();
    }
  }
}

void Network::release(Node& node) {
  if (!node.scope) {
    cut({&node});
    return;
  }
  node.probes.clear();
  node.validator = std::make_unique<Validator>(node.table(), false);
  node.validator->verify();
  node.scope.reset();
  node.is_held = false;
  if (node.is_feedback && node.sender != nullptr) {
    node.delivery->break_off();
    node.sender = nullptr;
  }
  sweep();
}

void Network::cut(Nodes doomed) {
  for (std::size_t known = 0; known != doomed.size();) {
    known = doomed.size();
    for (const Node& node : nodes_) {
      if (has_parent_in(node, doomed) || doomed.contains(node.sender)) {
        doomed.insert(&node);
      }
    }
  }
  nodes_.remove_if([&](const Node& node) { return doomed.contains(&node); });
  sweep();
}

void Network::sweep() {
  Nodes alive;
  const std::function<void(const Node*)> mark = [&](const Node* node) {
    if (node != nullptr && alive.insert(node).second) {
      std::ranges::for_each(node->parents, mark);
      mark(node->sender);
    }
  };
  std::ranges::for_each(nodes([](const Node& node) { return node.is_held; }), mark);
  nodes_.remove_if([&](const Node& node) {
    if (alive.contains(&node)) {
      return false;
    }
    // An operation with nothing to do may give the table that it was applied to.
    const auto is_same = [&](const Node* other) {
      return other->table().name() == node.table().name();
    };
    if (knows_all_holders_ && node.graph != nullptr && std::ranges::none_of(alive, is_same)) {
      at(node, [&] { require_released(node); });
    }
    return true;
  });
}

std::vector<Node*> Network::nodes(const std::function<bool(const Node&)>& fits) {
  std::vector<Node*> found;
  for (Node& node : nodes_) {
    if (fits(node)) {
      found.push_back(&node);
    }
  }
  return found;
}

} // namespace tickgraph::harness
