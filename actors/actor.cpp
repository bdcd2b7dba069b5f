#include "actors/actor.hpp"

#include "actors/actor_system.hpp"
#include "base/small_objects.hpp"
#include "base/thread_sanitizer.hpp"

#include <caf/actor_system.hpp>
#include <caf/event_based_actor.hpp>

namespace tickgraph {

struct Mailbox {
  ~Mailbox() {
    const tsan::Checking unchecked(false);
    actor = nullptr;
  }

  caf::actor actor;
};

namespace {

template <class Message> struct Letter final : caf::mailbox_element, small_objects::Allocated {
  explicit Letter(Message&& content) : message(std::move(content)) {}

  // To CAF, a letter has no content.
  caf::type_erased_tuple& content() override { return nothing(); }
  [[nodiscard]] const caf::type_erased_tuple& content() const override { return nothing(); }
  caf::message move_content_to_message() override { return {}; }
  [[nodiscard]] caf::message copy_content_to_message() const override { return {}; }

  static caf::type_erased_tuple& nothing() {
    static caf::empty_type_erased_tuple empty;
    return empty;
  }

  Message message;
};

/// CAF queues the letters and schedules the actor. The receive loop is ours: an actor gets only one
/// type of letter, and CAF's matching, replies, timeouts and streams took a third of a small cycle.
/// It also means that none of CAF's handlers, which print, can ever run.
template <class Message> class CafActor final : public caf::event_based_actor {
public:
  CafActor(caf::actor_config& config, std::unique_ptr<Actor<Message>> state)
      : event_based_actor(config), state_(std::move(state)) {}

  resume_result resume(caf::execution_unit* context, std::size_t most_messages) override {
    auto& letters = std::get<normal_queue_index>(mailbox().queue().queues());
    for (std::size_t taken = 0; taken < most_messages; ++taken) {
      if (letters.empty()) {
        mailbox().fetch_more();
      }
      if (const auto letter = letters.take_front();
          letter && !deliver(static_cast<Letter<Message>&>(*letter).message)) {
        cleanup(caf::error(), context);
        return resumable::done;
      }
      if (letters.empty() && mailbox().try_block()) {
        return resumable::awaiting_message;
      }
    }
    return resumable::resume_later;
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
void send(const Mailbox& to, Message&& message, caf::execution_unit* context) {
  tsan::hand_over(caf::actor_cast<caf::abstract_actor*>(to.actor));
  const tsan::Checking unchecked(false);
  to.actor->enqueue(caf::mailbox_element_ptr(new Letter<Message>(std::forward<Message>(message))),
                    context);
}

template class Actor<NodeMessage>;
template class Actor<GraphMessage>;
template class Actor<CoordinatorMessage>;
template std::shared_ptr<const Mailbox> spawn(ActorSystem&, std::unique_ptr<Actor<NodeMessage>>);
template std::shared_ptr<const Mailbox> spawn(ActorSystem&, std::unique_ptr<Actor<GraphMessage>>);
template std::shared_ptr<const Mailbox> spawn(ActorSystem&,
                                              std::unique_ptr<Actor<CoordinatorMessage>>);
template void send(const Mailbox&, NodeMessage&&, caf::execution_unit*);
template void send(const Mailbox&, GraphMessage&&, caf::execution_unit*);
template void send(const Mailbox&, CoordinatorMessage&&, caf::execution_unit*);

} // namespace tickgraph
