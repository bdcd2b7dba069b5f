#include "operators/mirror/mirror.hpp"

#include "base/errors.hpp"
#include "runtime/engine.hpp"
#include "runtime/scope.hpp"

namespace tickgraph {
namespace {

std::shared_ptr<Channel> channel_to(const std::shared_ptr<Graph>& graph, const NodePtr& inbox,
                                    const MirrorOptions& options) {
  if (options.delay < Duration::zero()) {
    fail(ErrorKind::InvalidArgument, "{}: the delay is {} but cannot be negative", inbox->operation,
         to_string(options.delay));
  }
  if (options.max_backlog <= 0) {
    fail(ErrorKind::InvalidArgument, "{}: its max_backlog must be positive", inbox->operation);
  }
  return std::make_shared<Channel>(
      options, [graph, inbox](std::optional<Deliveries> due) { graph->expect(inbox, due); });
}

std::string arguments_of(const MirrorOptions& options) {
  return fmt::format(R"({{"delay":"{}"}})", to_string(options.delay));
}

HandlePtr send(const Table& table, const std::string& name, const std::shared_ptr<Graph>& receiver,
               const Simulation& simulation, const std::shared_ptr<Channel>& channel,
               bool starts_receiver, const std::function<void(const TableData&)>& look = {}) {
  Engine& engine = *table.handle()->engine;
  const std::shared_ptr<Graph> sender = graph_of({&table.handle(), 1});
  if (sender && sender->system != receiver->system) {
    fail(ErrorKind::GraphConflict, "graph '{}' belongs to another runtime than {}", receiver->name,
         table.handle()->node->label());
  }
  // A simulated graph that has nothing to do lags behind the clock that it shares.
  OutboxTiming timing{
      [receiver, &simulation] {
        return receiver->options.clock == Clock::Simulated ? simulation.now() : receiver->now();
      },
      [sender]() -> std::optional<Error> {
        if (sender->system->is_shutting_down()) {
          return std::nullopt;
        }
        return sender->is_stopped()
                   ? sender->stopped_error()
                   : Error(ErrorKind::Liveness, "the feedback that fed it was released");
      },
      starts_receiver};
  const NodePtr node = engine.new_node("outbox");
  node->set_name(fmt::format("{} to {}", name, receiver->name));
  return engine.create(node, nullptr, {&table.handle(), 1}, [&](std::span<const TablePtr> parents) {
    if (look) {
      look(*parents[0]);
    }
    return make_outbox(engine.environment(), parents[0], channel, std::move(timing));
  });
}

} // namespace

Table UpdateGraph::mirror(const Table& table, const MirrorOptions& options) const {
  const NodePtr node = engine_->new_node("mirror", arguments_of(options));
  const std::shared_ptr<Channel> channel = channel_to(graph_, node, options);
  if (!table.is_ticking()) {
    return table;
  }
  bool has_dense_keys = false;
  HandlePtr outbox;
  {
    // Only the mirror holds its outbox.
    const Scope::Hidden hidden;
    outbox = send(table, table.name(), graph_, engine_->simulation(), channel, true,
                  [&](const TableData& sent) { has_dense_keys = sent.has_dense_keys; });
  }
  node->also_holds = outbox->node;
  return Table(engine_->create(node, graph_, {}, [&](auto) {
    return make_inbox(engine_->environment(), table.schema(), table.handle()->node->growth,
                      has_dense_keys, channel);
  }));
}

struct Feedback::State {
  std::shared_ptr<Channel> channel;
  std::mutex mutex{};
  HandlePtr outbox{};
};

Feedback UpdateGraph::feedback(const Schema& schema, bool blink,
                               const MirrorOptions& options) const {
  const NodePtr node = engine_->new_node("feedback", arguments_of(options));
  auto state = std::make_shared<Feedback::State>(channel_to(graph_, node, options));
  const Table table(engine_->create(node, graph_, {}, [&](auto) {
    return make_inbox(engine_->environment(), schema, blink ? Growth::Blink : Growth::Any, false,
                      state->channel);
  }));
  return {table, std::move(state)};
}

void Feedback::bind(const Table& source) const {
  const Node& node = *table_.handle()->node;
  const std::scoped_lock lock(state_->mutex);
  try {
    node.check_usable();
    if (state_->outbox) {
      fail(ErrorKind::InvalidArgument, "it is bound already");
    }
    const std::string label = source.handle()->node->label();
    for (const Field& field : table_.schema()) {
      if (const Type type = source.schema()[source.schema().index_of(field.name)].type;
          type != field.type) {
        fail(ErrorKind::TypeMismatch, "column '{}' is declared as {}, but is {} in {}", field.name,
             field.type.name(), type.name(), label);
      }
    }
    if (source.is_blink() != table_.is_blink()) {
      fail(ErrorKind::TypeMismatch, "it is declared with blink {}, but {} is {}a blink table",
           table_.is_blink(), label, source.is_blink() ? "" : "not ");
    }
    std::optional<Table> declared;
    {
      const Scope::Hidden hidden;
      declared = source.schema() == table_.schema() ? source : source.view(table_.schema().names());
    }
    state_->outbox = send(*declared, source.name(), node.graph,
                          table_.handle()->engine->simulation(), state_->channel, false);
  } catch (const Error& error) {
    throw with_context("feedback", error);
  }
}

} // namespace tickgraph
