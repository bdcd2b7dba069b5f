#include "actors/graph.hpp"

#include "actors/actor.hpp"
#include "actors/actor_system.hpp"
#include "base/errors.hpp"

#include <ranges>

namespace tickgraph {

namespace {

/// The callback may hold a handle to the graph, so only the watchdog keeps it, until it stops.
GraphOptions without_callback(GraphOptions options) {
  options.on_overrun = nullptr;
  return options;
}

} // namespace

Graph::Graph(std::shared_ptr<ActorSystem> owner, std::int64_t number, std::string graph_name,
             GraphOptions graph_options)
    : system(std::move(owner)), id(number), name(std::move(graph_name)),
      options(without_callback(graph_options)), input(options.max_queued_rows) {
  if (graph_options.on_overrun) {
    watchdog_ = std::make_unique<Watchdog>(std::move(graph_options.on_overrun));
  }
}

template <class Make> void Graph::ask(std::string_view what, Make make) {
  WorkerPool& pool = *system->pool;
  const auto outcome = pool.call(
      what, [&](const Reply& reply) { send<GraphMessage>(*mailbox, make(reply), pool.here()); });
  if (outcome->error) {
    throw Error(*outcome->error);
  }
  if (!outcome->succeeded) {
    throw stopped_error();
  }
}

Created Graph::create(const NodePlan& plan, const std::string& holder) {
  std::vector<Reference> references;
  for (const Parent& parent : plan.parents) {
    if (!parent.static_table) {
      references.push_back(Reference::retain(parent.node, ""));
    }
  }
  if (plan.node->also_holds) {
    references.push_back(Reference::retain(plan.node->also_holds, plan.node->operation));
  }
  for (bool may_reuse = true;; may_reuse = false) {
    NodePtr node;
    Created created;
    ask("making a ticking table", [&](const Reply& reply) {
      return message::Create{&plan, &references, may_reuse, &node, &created.static_table, reply};
    });
    if (node == plan.node) {
      created.reference = Reference::first(node, holder);
    } else {
      try {
        created.reference = Reference::retain(node, holder);
      } catch (const Error&) {
        continue; // Its last holder let go after the graph offered it.
      }
    }
    for (Reference& unused : references) {
      unused.release();
    }
    return created;
  }
}

void Graph::inspect(std::string_view what, const std::function<void(const GraphView&)>& read) {
  ask(what, [&](const Reply& reply) { return message::Inspect{what, &read, reply}; });
}

bool Graph::push(Input edits, InputQueue::IfFull if_full) {
  const bool drains_itself = options.clock == Clock::Wall && !WorkerPool::is_inside();
  const bool must_not_wait = if_full == InputQueue::IfFull::Wait && !drains_itself;
  const auto result =
      input.push(std::move(edits), must_not_wait ? InputQueue::IfFull::Refuse : if_full);
  if (result == InputQueue::Result::Closed) {
    throw stopped_error();
  }
  if (result == InputQueue::Result::Full && must_not_wait) {
    fail(ErrorKind::WouldDeadlock,
         "graph '{}' has {} rows waiting, and its max_queued_rows is {}; {}", name, input.rows(),
         options.max_queued_rows,
         WorkerPool::is_inside() ? "inside a cycle a writer cannot wait for room, so use try_add"
                                 : "it runs only when told to, so step it first");
  }
  if (options.cycle_on_input && !poked_.exchange(true)) {
    send<GraphMessage>(*mailbox, message::InputArrived{}, nullptr);
  }
  return result == InputQueue::Result::Queued;
}

void Graph::step(std::optional<Instant> time) {
  ask("step", [&](const Reply& reply) { return message::RunCycle{time, reply}; });
}

void Graph::flush() {
  ask("flush", [](const Reply& reply) { return message::Flush{reply}; });
}

void Graph::stop() {
  WorkerPool& pool = *system->pool;
  pool.call("stop", [&](const Reply& reply) {
    send<GraphMessage>(*mailbox, message::Stop{reply}, pool.here());
  });
  is_silent_ = !watchdog_ || watchdog_->stop();
}

Graph::Status Graph::status() const {
  const std::scoped_lock lock(mutex_);
  return status_;
}

Instant Graph::wall_time() const {
  return options.start ? add_capped(*options.start, steady_now() - started_)
                       : Instant(std::chrono::system_clock::now());
}

Instant Graph::now() const { return options.clock == Clock::Wall ? wall_time() : status().time; }

void Graph::expect(const NodePtr& inbox, std::optional<Deliveries> due) {
  const std::scoped_lock lock(mutex_);
  if (due) {
    expected_.insert_or_assign(inbox->id, Expected{inbox, *due});
  } else {
    expected_.erase(inbox->id);
  }
  expects_any_ = !expected_.empty();
}

std::vector<Graph::Expected> Graph::expected() const {
  std::vector<Expected> all;
  if (expects_any_) {
    const std::scoped_lock lock(mutex_);
    std::ranges::copy(std::views::values(expected_), std::back_inserter(all));
  }
  return all;
}

GraphStats Graph::stats() const {
  const std::scoped_lock lock(mutex_);
  GraphStats stats = times_.summary();
  stats.queued_rows = input.rows();
  return stats;
}

Error Graph::stopped_error() const {
  return {ErrorKind::Stopped, fmt::format("graph '{}' has stopped", name)};
}

} // namespace tickgraph
