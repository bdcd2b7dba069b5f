#pragma once

#include "actors/graph.hpp"
#include "actors/worker_pool.hpp"
#include "base/tracer.hpp"

namespace tickgraph {

/// A runtime's CAF actor system, with its workers and its recycler coordinator.
///
/// `shut_down` stops every actor and thread. The object itself lasts as long as any handle does,
/// inert, so that a late message finds a closed mailbox and not freed memory.
class ActorSystem : public std::enable_shared_from_this<ActorSystem> {
public:
  ActorSystem(std::shared_ptr<WorkerPool> worker_pool, EnvironmentPtr shared,
              std::shared_ptr<Tracer> trace);
  ActorSystem(const ActorSystem&) = delete;
  ActorSystem& operator=(const ActorSystem&) = delete;
  ~ActorSystem();

  /// Throws if a running graph has that name.
  std::shared_ptr<Graph> start_graph(const std::string& name, const GraphOptions& options);
  /// The graphs that run or are still stopping, in the order in which they started.
  [[nodiscard]] std::vector<std::shared_ptr<Graph>> graphs();
  [[nodiscard]] std::size_t actor_count() const { return actor_count_; }

  void shut_down();
  [[nodiscard]] bool is_shutting_down() const { return is_shutting_down_; }

  [[nodiscard]] caf::actor_system& caf() const;
  [[nodiscard]] const Mailbox& coordinator() const { return *coordinator_; }

  const std::shared_ptr<WorkerPool> pool;
  const EnvironmentPtr environment;
  const std::shared_ptr<Tracer> tracer;

private:
  struct Caf;
  template <class> friend class Actor;

  std::unique_ptr<Caf> caf_;
  std::shared_ptr<const Mailbox> coordinator_;
  std::mutex mutex_;
  std::vector<std::shared_ptr<Graph>> graphs_;
  std::int64_t graphs_started_ = 0;
  std::atomic<std::size_t> actor_count_ = 0;
  std::atomic<bool> is_shutting_down_ = false;
};

} // namespace tickgraph
