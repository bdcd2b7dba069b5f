#pragma once

#include "actors/reply.hpp"
#include "base/trace.hpp"
#include "storage/table_data.hpp"

#include <tickgraph/pushdown.hpp>

#include <map>
#include <mutex>

namespace tickgraph {

class Graph;
struct Mailbox;

/// What the host and the actors both know of a table or a listener. It holds no rows.
class Node {
public:
  enum class State : std::uint8_t { Live, Released, Stopped };

  TableId id = 0;
  std::string operation;
  std::string arguments_json = "{}";
  std::vector<TableId> parent_ids;
  Schema schema;
  Growth growth = Growth::Static;
  bool is_listener = false;
  std::vector<FilterPlan> filter_plans;
  /// A node, perhaps of another graph, that it keeps alive without being its child.
  std::shared_ptr<Node> also_holds;
  /// If it shows one constituent of a partitioned table, the key's name. Only that key wakes it.
  std::optional<std::string> followed_key;
  /// Both are null for a static table.
  std::shared_ptr<Graph> graph;
  std::shared_ptr<const Mailbox> mailbox;
  std::unique_ptr<MemoryAccount> account;
  std::atomic<State> state = State::Live;
  /// Held while the host calls a queued listener, so that a release can wait for the call.
  std::mutex calling;
  static inline thread_local bool is_in_queued_call = false;

  [[nodiscard]] std::string name() const;
  void set_name(std::string name);
  /// "table 'name'" or "listener 'name'", to begin an error with.
  [[nodiscard]] std::string label() const;
  [[nodiscard]] trace::Table trace_record() const;
  /// The scopes and handles that hold it, each as often as it does.
  [[nodiscard]] std::vector<std::string> holders() const;

  /// Why it cannot be used, once it is not live.
  [[nodiscard]] Error dead_error() const;
  /// Throws if it is not live or has failed.
  void check_usable() const;
  [[nodiscard]] bool is_usable() const;
  void set_failure(const Error& error);

private:
  friend class Reference;

  mutable std::mutex mutex_;
  std::string name_;
  std::optional<Error> failure_;
  std::map<std::string, std::size_t> holders_;
  /// A static table has no actor to count for it.
  std::size_t static_references_ = 0;
};

using NodePtr = std::shared_ptr<Node>;

/// One count on a node's liveness. The node's actor keeps the count, by Retain and Release
/// messages.
class Reference {
public:
  Reference() = default;
  Reference(Reference&& other) noexcept
      : node_(std::move(other.node_)), holder_(std::move(other.holder_)) {}
  Reference& operator=(Reference&& other) noexcept;
  /// Releases without waiting.
  ~Reference();

  /// Takes over the count that a ticking node starts with, or adds one to a static table.
  /// `holder` is what `Node::holders` shows; a child leaves it empty.
  static Reference first(NodePtr node, std::string holder);
  /// Adds a count. Throws if the node is no longer live.
  static Reference retain(const NodePtr& node, std::string holder);

  [[nodiscard]] const NodePtr& node() const { return node_; }

  /// Waits until all that this frees has stopped, unless it is called inside a cycle.
  void release();
  /// For an actor of the same graph: `reply` completes when all that this frees has stopped.
  void release_within(const Reply& reply);

private:
  NodePtr leave();

  NodePtr node_;
  std::string holder_;
};

/// Stops a listener whoever holds it, and waits as `Reference::release` does.
void retire(const NodePtr& node);

} // namespace tickgraph
