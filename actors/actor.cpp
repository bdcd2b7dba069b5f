#include "actors/actor.hpp"

#include "actors/actor_system.hpp"
#include "base/thread_sanitizer.hpp"

#include <caf/actor_system.hpp>
#include <caf/event_based_actor.hpp>

namespace tickgraph {

template <class Message> struct Envelope {
  Message message;
};

} // namespace tickgraph

template <class Message>
struct caf::allowed_unsafe_message_type<tickgraph::Envelope<Message>> : std::true_type {};

namespace tickgraph {

struct Mailbox {
  caf::actor actor;
};

namespace {

template <class Message> class CafActor final : public caf::event_based_actor {
public:
  CafActor(caf::actor_config& config, std::unique_ptr<Actor<Message>> state)
      : event_based_actor(config), state_(std::move(state)) {
    // CAF's own handlers print to the host's standard output.
    set_default_handler(caf::drop);
    set_error_handler([](caf::error&) {});
    set_down_handler([](caf::down_msg&) {});
    set_exit_handler([](caf::exit_msg&) {});
    set_exception_handler(
        [](std::exception_ptr&) -> caf::error { return caf::sec::runtime_error; });
  }

  caf::behavior make_behavior() override {
    return {[this](Envelope<Message>& envelope) {
      if (!deliver(envelope.message)) {
        quit();
      }
    }};
  }

  resume_result resume(caf::execution_unit* context, std::size_t messages) override {
    const tsan::Checking unchecked(false);
    return event_based_actor::resume(context, messages);
  }

private:
  /// Returns whether the actor goes on.
  bool deliver(Message& message) {
    const void* token = static_cast<caf::abstract_actor*>(this);
    tsan::take_over(token);
    const tsan::Checking checked(true);
    state_->receive(message);
    if (state_->has_quit()) {
      state_.reset();
    }
    tsan::hand_over(token);
    return state_ != nullptr;
  }

  std::unique_ptr<Actor<Message>> state_;
};

} // namespace

template <class Message> Actor<Message>::Actor(ActorSystem& system) : system_(system) {
  ++system_.actor_count_;
}

template <class Message> Actor<Message>::~Actor() { --system_.actor_count_; }

template <class Message>
std::shared_ptr<const Mailbox> spawn(ActorSystem& system, std::unique_ptr<Actor<Message>> actor) {
  auto mailbox = std::make_shared<Mailbox>();
  mailbox->actor =
      system.caf().spawn<CafActor<Message>, caf::lazy_init + caf::hidden>(std::move(actor));
  // Spawning leaves this thread holding CAF's logger, for which the system's destructor would wait.
  caf::logger::set_current_actor_system(nullptr);
  return mailbox;
}

template <class Message>
void send(const Mailbox& to, Message message, caf::execution_unit* context) {
  tsan::hand_over(caf::actor_cast<caf::abstract_actor*>(to.actor));
  const tsan::Checking unchecked(false);
  to.actor->enqueue(caf::make_mailbox_element(nullptr, caf::make_message_id(), {},
                                              Envelope<Message>{std::move(message)}),
                    context);
}

template class Actor<NodeMessage>;
template class Actor<GraphMessage>;
template class Actor<CoordinatorMessage>;
template std::shared_ptr<const Mailbox> spawn(ActorSystem&, std::unique_ptr<Actor<NodeMessage>>);
template std::shared_ptr<const Mailbox> spawn(ActorSystem&, std::unique_ptr<Actor<GraphMessage>>);
template std::shared_ptr<const Mailbox> spawn(ActorSystem&,
                                              std::unique_ptr<Actor<CoordinatorMessage>>);
template void send(const Mailbox&, NodeMessage, caf::execution_unit*);
template void send(const Mailbox&, GraphMessage, caf::execution_unit*);
template void send(const Mailbox&, CoordinatorMessage, caf::execution_unit*);

} // namespace tickgraph
