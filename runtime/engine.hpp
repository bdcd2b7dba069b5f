#pragma once

#include "actors/actor_system.hpp"
#include "runtime/indexes.hpp"
#include "runtime/simulation.hpp"

#include <tickgraph/runtime.hpp>

#include <unordered_map>

namespace tickgraph {

/// A static table, and the static tables that were made from it and are still in use.
struct StaticTable {
  TablePtr data;
  NodePtr node;
  std::mutex memo_mutex;
  std::unordered_map<std::string, std::weak_ptr<StaticTable>> memo;
  std::size_t purge_memo_at = 1;
};

struct Recorded;

/// What the copies of one `Table` or `Listener` share.
struct Handle {
  std::shared_ptr<Engine> engine;
  NodePtr node;
  /// Null for a ticking table.
  std::shared_ptr<StaticTable> static_table;
  std::mutex mutex;
  /// Set if the handles hold the node, and no scope does for them.
  Reference own;
  /// Set for a stand-in inside a transform's function, which is in no graph and has no rows.
  std::shared_ptr<const Recorded> recorded;
  /// The most levels between it and a source, or a static table that stores all its columns. It
  /// bounds how deep reads, freezes and destructors of columns nest.
  std::size_t depth = 0;

  [[nodiscard]] bool is_stand_in() const { return recorded != nullptr; }
  /// Calls `read` with its table and the step, between cycles.
  void inspect(std::string_view what,
               const std::function<void(const TableData&, std::int64_t)>& read) const;
};

using HandlePtr = std::shared_ptr<Handle>;

/// The graph that the ticking ones among these tables are in, if any. Throws if they are in
/// several, or if one is a stand-in.
std::shared_ptr<Graph> graph_of(std::span<const HandlePtr> tables);

/// The greatest depth among `tables`.
std::size_t depth_of(std::span<const HandlePtr> tables);
/// The depth of a table so many levels below `parents`. Throws if that is too deep for the stack.
std::size_t depth_below(std::span<const HandlePtr> parents, std::size_t levels);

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
