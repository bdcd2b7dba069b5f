#include "actors/recycler_coordinator.hpp"

#include "actors/actor_system.hpp"
#include "recycler/windows.hpp"

namespace tickgraph {
namespace {

class RecyclerCoordinator final : public Actor<CoordinatorMessage> {
public:
  explicit RecyclerCoordinator(ActorSystem& owner)
      : Actor(owner), windows_(owner.environment->settings) {}

  void receive(CoordinatorMessage& message) noexcept override {
    std::visit([this](const auto& content) { handle(content); }, message);
  }

private:
  void handle(const message::GraphStarted& graph) {
    if (!graph.is_simulated && real_graphs_++ == 0) {
      windows_.restart();
    }
  }

  void handle(const message::GraphStopped& graph) {
    windows_.graph_stopped(graph.graph);
    if (!graph.is_simulated && --real_graphs_ == 0) {
      windows_.restart();
    }
  }

  void handle(const message::CycleStarted& cycle) {
    const Duration now =
        real_graphs_ == 0 ? cycle.time.time_since_epoch() : cycle.start.time_since_epoch();
    if (const auto length = windows_.cycle_started(cycle.graph, cycle.period, now)) {
      end_window(*length);
    }
  }

  void handle(const message::Stop& /*stop*/) { quit(); }

  void end_window(Duration length) {
    const Environment& environment = *system().environment;
    trace::Window window{length, {}};
    for (auto& [name, pool] : environment.recyclers->all()) {
      const PoolStats stats = pool.end_window(environment.settings.shrink_fraction);
      if (system().tracer->is_on() && stats.held + stats.borrows + stats.discards > 0) {
        window.pools.emplace_back(name, stats);
      }
    }
    if (system().tracer->is_on()) {
      system().tracer->record(std::move(window));
    }
  }

  Windows windows_;
  /// The graphs that are not simulated. While there is none, windows go by the simulated clock.
  std::size_t real_graphs_ = 0;
};

} // namespace

std::shared_ptr<const Mailbox> spawn_recycler_coordinator(ActorSystem& system) {
  return spawn<CoordinatorMessage>(system, std::make_unique<RecyclerCoordinator>(system));
}

} // namespace tickgraph
