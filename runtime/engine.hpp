#pragma once

#include "actors/actor_system.hpp"
#include "runtime/handle.hpp"
#include "runtime/indexes.hpp"
#include "runtime/simulation.hpp"

#include <tickgraph/runtime.hpp>

namespace tickgraph {

/// The state behind a `Runtime`, which its handles share and may keep beyond its end.
class Engine : public std::enable_shared_from_this<Engine> {
public:
  explicit Engine(const RuntimeOptions& options);

  [[nodiscard]] ActorSystem& system() const { return *system_; }
  [[nodiscard]] const EnvironmentPtr& environment() const { return system_->environment; }
  [[nodiscard]] Simulation& simulation() { return simulation_; }
  [[nodiscard]] Indexes& indexes() { return indexes_; }
  [[nodiscard]] const MemoryBudget& budget() const { return *budget_; }

  /// The description of a table that is about to be made.
  NodePtr new_node(std::string operation, std::string arguments_json = "{}");
  [[nodiscard]] std::uint64_t random_seed(const Node& node) const;

  /// Makes a table or a listener, which the innermost scope or else the handle holds. It is in
  /// `graph` or that of its ticking parents; with neither it is static, and made on this thread.
  HandlePtr create(NodePtr node, std::shared_ptr<Graph> graph, std::span<const HandlePtr> parents,
                   MakeOperator make, std::string memo_key = "");
  /// `create` for an operation on `parents`, which is memoized and named in its errors.
  HandlePtr derive(const NodePtr& node, std::span<const HandlePtr> parents, MakeOperator make,
                   const Params& params = {}, std::size_t levels = 1);
  /// A static table of all the rows of `source`, which it reads on demand if it can.
  Table read(BatchSource& source);

private:
  std::shared_ptr<StaticTable> create_static(const NodePlan& plan, StaticTable* first_parent);
  [[nodiscard]] std::shared_ptr<StaticTable> adopt_static(const NodePtr& node, TablePtr data) const;

  std::uint64_t seed_;
  std::size_t memory_limit_;
  std::shared_ptr<MemoryBudget> budget_;
  std::shared_ptr<ActorSystem> system_;
  Simulation simulation_;
  Indexes indexes_;
  std::atomic<TableId> last_id_ = 0;
};

} // namespace tickgraph
