#include "actors/graph_actor.hpp"

#include "actors/actor_system.hpp"
#include "actors/node_actor.hpp"
#include "base/errors.hpp"

namespace tickgraph {
namespace {

template <class Work> void answer(const Reply& reply, Work work) {
  try {
    work();
    reply.succeed();
  } catch (...) {
    reply.fail(current_error());
  }
}

} // namespace

GraphActor::GraphActor(std::shared_ptr<Graph> graph)
    : Actor(*graph->system), graph_(std::move(graph)), cycle_(*graph_, topology_) {
  time_ = on_wall_clock() ? graph_->wall_time() : graph_->options.start.value_or(Instant());
  publish_status();
}

void GraphActor::start(const std::shared_ptr<Graph>& graph) {
  ActorSystem& system = *graph->system;
  graph->mailbox = spawn<GraphMessage>(system, std::make_unique<GraphActor>(graph));
  send<CoordinatorMessage>(system.coordinator(),
                           message::GraphStarted{graph->options.clock == Clock::Simulated},
                           nullptr);
  if (graph->options.clock == Clock::Wall) {
    send<GraphMessage>(*graph->mailbox, message::Tick{}, nullptr);
  }
}

void GraphActor::receive(GraphMessage& message) noexcept {
  const auto take = [this](auto& content) { handle(content); };
  if (in_cycle_ && !std::holds_alternative<message::Stepped>(message) &&
      !std::holds_alternative<message::Ended>(message)) {
    deferred_.push_back(std::move(message));
    return;
  }
  std::visit(take, message);
  while (!has_quit() && (in_cycle_ ? !cycle_.is_running() : !deferred_.empty())) {
    if (in_cycle_) {
      end_cycle();
    } else {
      GraphMessage next = std::move(deferred_.front());
      deferred_.pop_front();
      std::visit(take, next);
    }
  }
}

IfBehind GraphActor::if_behind() const { return on_wall_clock() ? IfBehind::Drop : IfBehind::Wait; }

template <class Work>
void GraphActor::between_cycles(std::string_view what, TableId table, Work work) {
  const bool is_traced = system().tracer->is_on();
  const SteadyTime start = is_traced ? steady_now() : SteadyTime();
  work();
  if (is_traced) {
    system().tracer->record(trace::Between{graph_->name, topology_.step(), std::string(what), table,
                                           start, steady_now()},
                            if_behind());
  }
}

void GraphActor::handle(const message::Create& create) {
  answer(create.reply, [&] {
    const NodePlan& plan = *create.plan;
    const auto ticking = std::ranges::find(plan.parents, nullptr, &Parent::static_table);
    const Vertex* same = create.may_reuse && !plan.memo_key.empty()
                             ? Topology::reusable(topology_.usable(*ticking->node), plan.memo_key)
                             : nullptr;
    *create.node = same != nullptr ? same->node : plan.node;
    if (same == nullptr) {
      system().pool->share();
      between_cycles("load", plan.node->id, [&] { add_node(create); });
    }
  });
}

void GraphActor::add_node(const message::Create& create) {
  const NodePlan& plan = *create.plan;
  Vertex vertex{plan.node, nullptr};
  std::vector<TablePtr> tables;
  for (const Parent& parent : plan.parents) {
    vertex.parents.push_back(parent.static_table ? nullptr : &topology_.usable(*parent.node));
    tables.push_back(parent.static_table ? parent.static_table : vertex.parents.back()->table);
  }
  Node& node = *plan.node;
  OperatorPtr op;
  {
    const MemoryAccount::Use use(node.account.get());
    op = plan.make(tables);
    vertex.table = op->load(tables, topology_.step(),
                            on_wall_clock() ? std::max(time_, graph_->wall_time()) : time_);
  }
  node.schema = vertex.table->schema;
  node.growth = vertex.table->growth;
  if (!vertex.table->is_ticking()) {
    *create.static_table = freeze(*vertex.table);
    return;
  }
  vertex.depends_on_history = op->reuse() == Reuse::WhileUnchanged;
  vertex.memo_key = op->reuse() != Reuse::Never ? plan.memo_key : "";
  const Wake wake = op->wake();
  node.graph = graph_;
  node.mailbox = spawn_node(plan.node, std::move(op), std::exchange(*create.references, {}));
  topology_.set_wake(topology_.add(std::move(vertex)), wake);
  publish_status();
  system().tracer->record(node.trace_record());
}

void GraphActor::handle(const message::Inspect& inspect) {
  answer(inspect.reply,
         [&] { between_cycles(inspect.what, 0, [&] { (*inspect.read)(topology_); }); });
}

void GraphActor::handle(const message::Retire& retire) {
  if (Vertex* vertex = topology_.find(retire.node)) {
    between_cycles("release", retire.node, [&] { unlink(*vertex, retire.reply); });
  }
}

void GraphActor::unlink(Vertex& vertex, const Reply& reply) {
  // The graph lets go of the rows first, so that they are free when the node has quit.
  const NodePtr node = vertex.node;
  system().tracer->record(trace::Release{node->id});
  topology_.remove(vertex);
  publish_status();
  send<NodeMessage>(*node->mailbox, message::Unlinked{reply}, system().pool->here());
}

void GraphActor::handle(const message::RunCycle& run) {
  waiting_for_next_.push_back(run.reply);
  const Instant time = run.time.value_or(add_capped(time_, graph_->options.cycle));
  begin_cycle(time, pace_ ? std::optional(std::min(pace_->due(time), steady_now())) : std::nullopt);
}

void GraphActor::handle(const message::Flush& flush) {
  if (graph_->input.empty()) {
    flush.reply.succeed();
  } else if (graph_->options.clock == Clock::Manual) {
    handle(message::RunCycle{std::nullopt, flush.reply});
  } else {
    waiting_for_next_.push_back(flush.reply);
    handle(message::InputArrived{});
  }
}

void GraphActor::handle(const message::Tick& /*tick*/) {
  // The first comes from `start`, before any timer is set.
  if (!std::exchange(is_ticking_, true)) {
    set_timer();
    watch_next_tick();
    return;
  }
  begin_cycle(std::max(time_, graph_->wall_time()), std::exchange(timer_, std::nullopt));
}

void GraphActor::handle(const message::InputArrived& /*arrived*/) {
  graph_->poked_ = false;
  if (graph_->options.cycle_on_input && !graph_->input.empty()) {
    begin_cycle(std::max(time_, graph_->wall_time()));
  }
}

void GraphActor::handle(const message::ClockStart& start) {
  if (topology_.step() == 0) {
    time_ = start.time;
    publish_status();
  }
}

void GraphActor::handle(const message::Stop& stop) {
  graph_->stopped_ = true;
  graph_->input.close();
  system().pool->cancel_timers(this);
  while (Vertex* vertex = topology_.newest()) {
    vertex->node->end_life(Node::State::Stopped);
    unlink(*vertex, stop.reply);
  }
  tell_coordinator(message::GraphStopped{graph_->id, graph_->options.clock == Clock::Simulated});
  quit();
}

void GraphActor::begin_cycle(Instant time, std::optional<SteadyTime> due) {
  in_cycle_ = true;
  time_ = time;
  cycle_start_ = WorkerPool::read_clock();
  late_ = due ? cycle_start_ - *due : Duration();
  waiting_.swap(waiting_for_next_);
  topology_.next_step();
  if (graph_->watchdog_) {
    graph_->watchdog_->expect(topology_.step(), cycle_start_,
                              cycle_start_ - late_ + graph_->options.cycle);
  }
  publish_status();
  tell_coordinator(message::CycleStarted{graph_->id, graph_->options.cycle, time, cycle_start_});
  cycle_.begin(time, std::min(time, halt_), cycle_start_);
}

void GraphActor::end_cycle() {
  in_cycle_ = false;
  const SteadyTime end = steady_now();
  const Duration duration = end - cycle_start_;
  const Duration target = pace_ ? pace_->real(graph_->options.cycle) : graph_->options.cycle;
  if (graph_->watchdog_) {
    graph_->watchdog_->cycle_ended(end);
  }
  {
    const std::scoped_lock lock(graph_->mutex_);
    graph_->times_.add(duration, (on_wall_clock() || pace_) && late_ + duration > target);
  }
  publish_status();
  if (cycle_.is_traced()) {
    system().tracer->record(trace::Cycle{graph_->name, topology_.step(), time_, cycle_start_, end,
                                         late_, target, cycle_.input_rows(), cycle_.runs()},
                            if_behind());
  }
  if (is_ticking_ && !timer_) {
    set_timer();
  }
  watch_next_tick();
  for (const Reply& reply : waiting_) {
    reply.succeed();
  }
  waiting_.clear();
}

void GraphActor::publish_status() {
  const std::scoped_lock lock(graph_->mutex_);
  graph_->status_.step = topology_.step();
  graph_->status_.time = time_;
  graph_->status_.is_updating = in_cycle_;
  topology_.publish_wakes(graph_->status_);
}

/// For the next multiple of the period, which skips the cycles that an overrun missed.
void GraphActor::set_timer() {
  const Instant now = graph_->wall_time();
  const Duration period = graph_->options.cycle;
  Instant next = round_up(now + Duration(1), period);
  // The two clocks drift, so the timer may have fired just before the multiple that it was set for.
  next = next == timer_time_ ? add_capped(next, period) : next;
  timer_time_ = next;
  timer_ = steady_now() + (next - now);
  system().pool->post_at(*timer_, this, [mailbox = graph_->mailbox, &pool = *system().pool] {
    send<GraphMessage>(*mailbox, message::Tick{}, pool.here());
  });
}

/// A cycle also overruns if work between cycles, such as a first load, keeps it from starting.
void GraphActor::watch_next_tick() const {
  if (graph_->watchdog_ && timer_) {
    graph_->watchdog_->expect(topology_.step() + 1, *timer_, *timer_ + graph_->options.cycle);
  }
}

void GraphActor::tell_coordinator(CoordinatorMessage message) const {
  send(system().coordinator(), std::move(message), system().pool->here());
}

} // namespace tickgraph
