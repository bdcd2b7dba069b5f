#pragma once

#include "actors/node.hpp"
#include "actors/reply.hpp"

namespace tickgraph {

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
