#include "actors/reference.hpp"

#include "actors/actor.hpp"
#include "actors/actor_system.hpp"

namespace tickgraph {
namespace {

/// Sends a message that frees a node, and waits for that wherever waiting is allowed.
template <class Message, class Make>
void send_and_settle(Node& node, const Mailbox& to, Make make) {
  if (WorkerPool::is_inside()) {
    send<Message>(to, make(Reply()), nullptr);
    return;
  }
  WorkerPool& pool = *node.graph->system->pool;
  pool.call("release", [&](const Reply& reply) { send<Message>(to, make(reply), pool.here()); });
  // Two queued listeners that stop each other would wait for ever.
  if (node.state != Node::State::Live && !Node::is_in_queued_call) {
    const std::scoped_lock last_call_has_ended(node.calling);
  }
}

} // namespace

Reference Reference::first(NodePtr node, std::string holder) {
  Reference reference;
  reference.holder_ = std::move(holder);
  const std::scoped_lock lock(node->mutex_);
  if (!reference.holder_.empty()) {
    ++node->holders_[reference.holder_];
  }
  if (!node->graph) {
    ++node->static_references_;
    node->state = Node::State::Live;
  }
  reference.node_ = std::move(node);
  return reference;
}

Reference Reference::retain(const NodePtr& node, std::string holder) {
  bool retained = node->state == Node::State::Live;
  if (retained && node->graph) {
    WorkerPool& pool = *node->graph->system->pool;
    const auto ask = [&](const Reply& reply) {
      send<NodeMessage>(*node->mailbox, message::Retain{reply}, pool.here());
    };
    retained = pool.call("using a ticking table", ask)->succeeded;
  }
  if (!retained) {
    throw node->dead_error();
  }
  return first(node, std::move(holder));
}

/// Returns the node if its actor is owed a `Release`.
NodePtr Reference::leave() {
  const NodePtr node = std::move(node_);
  if (!node) {
    return nullptr;
  }
  const std::scoped_lock lock(node->mutex_);
  if (!holder_.empty() && --node->holders_[holder_] == 0) {
    node->holders_.erase(holder_);
  }
  // A listener has no children, so its holders tell at once that it must not be called again.
  if (!node->graph ? --node->static_references_ == 0
                   : node->is_listener && node->holders_.empty()) {
    node->end_life(Node::State::Released);
  }
  return node->graph ? node : nullptr;
}

Reference& Reference::operator=(Reference&& other) noexcept {
  std::swap(node_, other.node_);
  std::swap(holder_, other.holder_);
  return *this;
}

Reference::~Reference() {
  if (const NodePtr node = leave()) {
    send<NodeMessage>(*node->mailbox, message::Release{}, nullptr);
  }
}

void Reference::release() {
  if (const NodePtr node = leave()) {
    send_and_settle<NodeMessage>(*node, *node->mailbox,
                                 [](const Reply& reply) { return message::Release{reply}; });
  }
}

void Reference::release_within(const Reply& reply) {
  if (const NodePtr node = leave()) {
    send<NodeMessage>(*node->mailbox, message::Release{reply}, node->graph->system->pool->here());
  }
}

void retire(const NodePtr& node) {
  node->state = Node::State::Released;
  if (node->graph) {
    send_and_settle<GraphMessage>(*node, *node->graph->mailbox, [&](const Reply& reply) {
      return message::Retire{node->id, reply};
    });
  }
}

} // namespace tickgraph
