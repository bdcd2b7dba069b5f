#include "actors/actor_system.hpp"

#include "actors/graph_actor.hpp"
#include "actors/recycler_coordinator.hpp"
#include "base/errors.hpp"

#include <caf/actor_system.hpp>
#include <caf/actor_system_config.hpp>
#include <caf/scheduler/abstract_coordinator.hpp>

namespace tickgraph {
namespace {

/// Our actors set no CAF timeouts: the worker pool has the timers, and needs no thread for them.
class UnusedClock final : public caf::actor_clock {
public:
  void set_ordinary_timeout(time_point, caf::abstract_actor*, caf::atom_value, uint64_t) override {}
  void set_multi_timeout(time_point, caf::abstract_actor*, caf::atom_value, uint64_t) override {}
  void set_request_timeout(time_point, caf::abstract_actor*, caf::message_id) override {}
  void cancel_ordinary_timeout(caf::abstract_actor*, caf::atom_value) override {}
  void cancel_request_timeout(caf::abstract_actor*, caf::message_id) override {}
  void cancel_timeouts(caf::abstract_actor*) override {}
  void schedule_message(time_point, caf::strong_actor_ptr, caf::mailbox_element_ptr) override {}
  void schedule_message(time_point, caf::group, caf::strong_actor_ptr, caf::message) override {}
  void cancel_all() override {}
};

/// Gives CAF the worker pool as its scheduler. It starts no printer, so nothing is ever printed.
class Scheduler final : public caf::scheduler::abstract_coordinator {
public:
  Scheduler(caf::actor_system& system, WorkerPool& pool)
      : abstract_coordinator(system), pool_(pool) {}

  void start() override {}
  void stop() override { pool_.drain(); }
  void enqueue(caf::resumable* actor) override { pool_.enqueue(actor); }
  caf::actor_clock& clock() noexcept override { return clock_; }

private:
  WorkerPool& pool_;
  UnusedClock clock_;
};

struct Config : caf::actor_system_config {
  explicit Config(WorkerPool& pool) {
    module_factories.emplace_back(
        [&pool](caf::actor_system& system) { return new Scheduler(system, pool); });
  }
};

} // namespace

struct ActorSystem::Caf {
  explicit Caf(WorkerPool& pool) : config(pool), system(config) {
    caf::logger::set_current_actor_system(nullptr);
  }

  Config config;
  caf::actor_system system;
};

ActorSystem::ActorSystem(std::shared_ptr<WorkerPool> worker_pool, EnvironmentPtr shared,
                         std::shared_ptr<Tracer> trace)
    : pool(std::move(worker_pool)), environment(std::move(shared)), tracer(std::move(trace)),
      caf_(std::make_unique<Caf>(*pool)) {
  pool->start(caf());
  coordinator_ = spawn_recycler_coordinator(*this);
}

ActorSystem::~ActorSystem() = default;

caf::actor_system& ActorSystem::caf() const { return caf_->system; }

std::shared_ptr<Graph> ActorSystem::start_graph(const std::string& name,
                                                const GraphOptions& options) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(graphs_, [](const auto& graph) { return graph->is_silent(); });
  for (const auto& other : graphs_) {
    if (other->name == name && !other->is_stopped()) {
      fail(ErrorKind::InvalidArgument, "there already is a graph named '{}'", name);
    }
  }
  auto graph = std::make_shared<Graph>(shared_from_this(), ++graphs_started_, name, options);
  GraphActor::start(graph);
  return graphs_.emplace_back(std::move(graph));
}

std::vector<std::shared_ptr<Graph>> ActorSystem::graphs() {
  const std::scoped_lock lock(mutex_);
  std::erase_if(graphs_, [](const auto& graph) { return graph->is_silent(); });
  return graphs_;
}

void ActorSystem::shut_down() {
  is_shutting_down_ = true;
  for (const auto& graph : graphs()) {
    graph->stop();
  }
  pool->call("shutting down", [&](const Reply& reply) {
    send<CoordinatorMessage>(*coordinator_, message::Stop{reply}, pool->here());
  });
  pool->stop();
  pool->drain();
  const std::scoped_lock lock(mutex_);
  graphs_.clear();
}

} // namespace tickgraph
