#include "actors/node_actor.hpp"

#include "actors/actor_system.hpp"
#include "base/errors.hpp"

namespace tickgraph {
namespace {

// A turn that is likely to last longer than waking a thread lets the waiting actors go elsewhere.
constexpr Duration long_turn = std::chrono::microseconds(50);
constexpr std::size_t many_rows = 4096;

std::size_t rows_in(const DeltaPtr& delta) { return delta ? delta->row_count() : 0; }

class NodeActor final : public Actor<NodeMessage> {
public:
  NodeActor(NodePtr node, OperatorPtr op, std::vector<Reference> parents)
      : Actor(*node->graph->system), node_(std::move(node)), operator_(std::move(op)),
        parents_(std::move(parents)) {}

  void receive(NodeMessage& message) noexcept override {
    std::visit([this](auto& content) { handle(content); }, message);
  }

private:
  void handle(const message::CycleStart& start) {
    const std::vector<DeltaPtr> unchanged(node_->parent_ids.size());
    take_turn(start.turn, {unchanged, start.edits, start.turn.step, start.turn.time}, 0);
  }

  void handle(const message::Delta& delta) {
    std::size_t rows = 0;
    for (const DeltaPtr& parent : delta.parents) {
      rows += rows_in(parent);
    }
    take_turn(delta.turn, {delta.parents, {}, delta.turn.step, delta.turn.time}, rows);
  }

  void handle(const message::ParentFailed& failed) {
    message::Stepped answer{
        .vertex = failed.turn.vertex, .failure = failed.error, .start = steady_now()};
    finish_turn(answer);
  }

  void take_turn(const message::Turn& turn, const Step& step, std::size_t rows) {
    if (usual_turn_ >= long_turn || rows >= many_rows) {
      system().pool->share();
    }
    const SteadyTime start = system().tracer->is_on() ? steady_now() : WorkerPool::recent_time();
    message::Stepped answer{.vertex = turn.vertex, .start = start};
    try {
      if (late_failure_) {
        throw Error(*late_failure_);
      }
      const MemoryAccount::Use use(node_->account.get());
      answer.delta = operator_->run(step);
      answer.wake = operator_->wake();
      answer.needs_cycle_end = operator_->needs_end_cycle();
    } catch (...) {
      answer.delta = nullptr;
      answer.failure = with_context(node_->label(), current_error());
    }
    finish_turn(answer);
  }

  void finish_turn(message::Stepped& answer) {
    if (answer.failure) {
      node_->set_failure(*answer.failure);
      operator_->on_failure(*answer.failure);
      operator_.reset();
    }
    answer.thread = WorkerPool::thread_number();
    answer.end = WorkerPool::read_clock();
    usual_turn_ = std::max<Duration>(answer.end - answer.start, usual_turn_ / 2);
    tell_graph(std::move(answer));
  }

  void handle(const message::CycleEnd& /*end*/) {
    try {
      const MemoryAccount::Use use(node_->account.get());
      operator_->end_cycle();
    } catch (...) {
      // Its rows are intact, so it fails at its next turn, where its children can be told.
      late_failure_ = current_error();
    }
    tell_graph(message::Ended{});
  }

  void handle(const message::Retain& retain) {
    if (references_ > 0) {
      ++references_;
      retain.reply.succeed();
    }
  }

  void handle(const message::Release& release) {
    if (--references_ == 0) {
      node_->end_life(Node::State::Released);
      tell_graph(message::Retire{node_->id, release.reply});
    }
  }

  void handle(const message::Unlinked& unlinked) {
    operator_.reset();
    for (Reference& parent : parents_) {
      parent.release_within(unlinked.reply);
    }
    quit();
  }

  void tell_graph(GraphMessage&& message) {
    send(*node_->graph->mailbox, std::move(message), system().pool->here());
  }

  NodePtr node_;
  OperatorPtr operator_;
  std::vector<Reference> parents_;
  std::size_t references_ = 1;
  /// Until it has run, a turn counts as long.
  Duration usual_turn_ = long_turn;
  std::optional<Error> late_failure_;
};

} // namespace

std::shared_ptr<const Mailbox> spawn_node(NodePtr node, OperatorPtr op,
                                          std::vector<Reference> parents) {
  ActorSystem& system = *node->graph->system;
  return spawn<NodeMessage>(
      system, std::make_unique<NodeActor>(std::move(node), std::move(op), std::move(parents)));
}

} // namespace tickgraph
