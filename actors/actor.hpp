#pragma once

#include "actors/messages.hpp"

// All that the actors use of CAF: spawning, sending and quitting.

namespace caf {
class execution_unit;
}

namespace tickgraph {

/// The state of an actor, which CAF gives one message at a time. It ends by `quit`.
template <class Message> class Actor {
public:
  explicit Actor(ActorSystem& system);
  Actor(const Actor&) = delete;
  Actor& operator=(const Actor&) = delete;
  virtual ~Actor();

  /// No exception may escape into CAF.
  virtual void receive(Message& message) noexcept = 0;
  [[nodiscard]] bool has_quit() const { return has_quit_; }

protected:
  [[nodiscard]] ActorSystem& system() const { return system_; }
  /// The state is destroyed after this message, and later ones are dropped.
  void quit() { has_quit_ = true; }

private:
  ActorSystem& system_;
  bool has_quit_ = false;
};

template <class Message>
std::shared_ptr<const Mailbox> spawn(ActorSystem& system, std::unique_ptr<Actor<Message>> actor);

/// With the `WorkerPool::here` of the sender, the receiver runs on this thread; with null, on any.
template <class Message>
void send(const Mailbox& to, Message&& message, caf::execution_unit* context);

} // namespace tickgraph
