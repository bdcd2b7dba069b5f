#pragma once

#include "tests/harness/check.hpp"
#include "tests/harness/seeds.hpp"
#include "tests/harness/validator.hpp"
#include "tests/simulation/delivery.hpp"

#include <tickgraph/liveness.hpp>

#include <list>
#include <map>
#include <set>

namespace tickgraph::harness {

/// Thrown where a random choice cannot be carried out, so that the caller makes another.
struct Unfit : std::exception {};

/// What every planted failure says.
inline constexpr const char* planted = "planted";

/// Checks something that was built on a table, given the table's rows after a cycle.
using Probe = std::function<void(const Frame&)>;

/// A table under test, with its twin.
struct Node {
  /// None for a static table.
  const UpdateGraph* graph = nullptr;
  std::vector<Node*> parents{};
  /// As it was before its twin gathered any history.
  Step step{};
  /// Of a source: queues the changes for the next cycle.
  std::function<void()> feed{};
  /// Whether a planted failure has gone off in it.
  std::function<bool()> has_sprung{};
  /// Of a mirror or a feedback. The sender is null until it is bound, and once the edge has broken.
  std::shared_ptr<Delivery> delivery{};
  Node* sender = nullptr;
  bool is_feedback = false;

  // The network sets the rest.

  decltype(Step::recompute) twin{};
  /// How it and its ancestors were made, by their numbers.
  std::map<int, std::string> recipe{};
  /// Holds the table, unless its handles do.
  std::unique_ptr<LivenessScope> scope{};
  /// Once its scope is released, it lives only for its descendants.
  bool is_held = true;
  std::unique_ptr<Validator> validator{};
  std::vector<Probe> probes{};

  [[nodiscard]] const Table& table() const { return validator->table(); }
  [[nodiscard]] const Frame& frame() const { return validator->frame(); }
};

/// Tables in several graphs, and the model of which must live, which must fail and what each shows.
/// It throws a `Fault` at the first difference.
class Network {
public:
  /// Tables that outgrow `most_rows` are dropped.
  Network(Random& random, std::size_t most_rows, bool memoizes)
      : random_(random), most_rows_(most_rows), knows_all_holders_(!memoizes) {}

  /// Builds and checks the table. Throws `Unfit` if it is too large or runs out of row keys.
  Node& add(Node node);
  Node& add(Step step, std::vector<Node*> parents);
  /// Closes the loop of a node that has a delivery and no sender.
  void bind(Node& node, const Feedback& feedback, Node& sender);
  /// Adds the probe that `make` returns. What it builds is held as the node is.
  void watch(Node& node, const std::function<Probe()>& make);
  /// From now on, a table that the model takes for dead may still be held.
  void allow_unknown_holders() { knows_all_holders_ = false; }

  /// Runs a cycle, and checks every table of the graph.
  void cycle(const UpdateGraph& graph);
  /// Stops the graph, whose mirrors in other graphs must then fail.
  void stop(const UpdateGraph& graph);
  /// Lets go of one table, which must go on for as long as a descendant is held.
  void release(Node& node);

  [[nodiscard]] std::vector<Node*> nodes(const std::function<bool(const Node&)>& fits);

private:
  using Nodes = std::set<const Node*>;

  Table build(Node& node);
  void break_deliveries_from(const Nodes& senders);
  /// Lets go of these tables and of all that depend on them.
  void cut(Nodes doomed);
  /// Forgets the tables that nothing holds, and sees that they have stopped.
  void sweep();

  Random& random_;
  std::size_t most_rows_;
  bool knows_all_holders_;
  int made_ = 0;
  /// Parents come before their children.
  std::list<Node> nodes_;
};

} // namespace tickgraph::harness
