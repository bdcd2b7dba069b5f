#include "runtime/engine.hpp"

#include "base/errors.hpp"
#include "base/json_text.hpp"
#include "base/limits.hpp"
#include "operators/host_functions.hpp"
#include "operators/partition/constituent_column.hpp"
#include "operators/select/placement.hpp"
#include "operators/source/sources.hpp"
#include "runtime/scope.hpp"
#include "storage/packed_vector.hpp"
#include "storage/piece_cache.hpp"
#include "storage/whole_source.hpp"

namespace tickgraph {
namespace {

constexpr std::size_t most_threads = 1024;

/// With no limit the system would end the whole process. A quarter is left for what is not counted.
std::size_t memory_limit_of(const RuntimeOptions& options) {
  return options.memory_limit > 0 ? options.memory_limit : usable_memory() / 4 * 3;
}

std::shared_ptr<ActorSystem> start_system(const RuntimeOptions& options,
                                          const std::shared_ptr<MemoryBudget>& budget) {
  options.settings.validate();
  if (options.threads > most_threads) {
    fail(ErrorKind::InvalidArgument, "threads is {} but can be at most {}", options.threads,
         most_threads);
  }
  auto tracer = std::make_shared<Tracer>(options.settings);
  tracer->switch_to(options.trace);
  auto recyclers = std::make_shared<Recyclers>(options.settings, block_shapes(), budget);
  budget->on_pressure([weak = std::weak_ptr(recyclers)] {
    if (const auto pools = weak.lock()) {
      pools->trim();
    }
  });
  auto pool = std::make_shared<WorkerPool>(options.threads, options.scheduler_seed);
  auto environment = std::make_shared<Environment>(
      Environment{options.settings, std::move(recyclers), pool, std::make_shared<HostFunctions>()});
  return std::make_shared<ActorSystem>(std::move(pool), std::move(environment), std::move(tracer));
}

/// Equal for calls that do the same. Types count: 1 and 1.0 give different columns.
std::string memo_key(const Node& node, std::span<const HandlePtr> parents, const Params& params,
                     const HostFunctions& functions) {
  std::string key =
      node.operation + node.arguments_json + functions.identities_in(node.arguments_json);
  for (const HandlePtr& parent : parents) {
    key += fmt::format("@{}", parent->node->id);
  }
  for (const auto& [name, value] : params) {
    const std::string bytes = pack_vector(Chunk::of(value.type(), {&value, 1}));
    key +=
        fmt::format("|{}:{}:{}:{}:", name.size(), name, value.type().name(), bytes.size()) + bytes;
  }
  return key;
}

/// Whether it holds no column of another table. A partitioned table holds its constituents'.
bool stands_alone(const TableData& table) {
  return std::ranges::all_of(table.columns, is_stored) && !table.schema.find(constituent_column);
}

} // namespace

Engine::Engine(const RuntimeOptions& options)
    : seed_(options.seed), memory_limit_(memory_limit_of(options)),
      budget_(std::make_shared<MemoryBudget>(memory_limit_)),
      system_(start_system(options, budget_)), simulation_(*system_, options.simulation_start) {}

NodePtr Engine::new_node(std::string operation, std::string arguments_json) {
  auto node = std::make_shared<Node>();
  node->id = ++last_id_;
  node->operation = std::move(operation);
  node->arguments_json = std::move(arguments_json);
  node->account = std::make_unique<MemoryAccount>(budget_);
  return node;
}

std::uint64_t Engine::random_seed(const Node& node) const {
  return mix_bits(mix_bits(seed_) + static_cast<std::uint64_t>(node.id));
}

HandlePtr Engine::create(NodePtr node, std::shared_ptr<Graph> graph,
                         std::span<const HandlePtr> parents, MakeOperator make,
                         std::string memo_key) {
  const std::shared_ptr<Scope> scope = Scope::innermost();
  const std::string holder = scope ? scope->label() : handle_holder;
  NodePlan plan{std::move(node),
                {},
                std::move(make),
                environment()->settings.memoize_results ? std::move(memo_key) : ""};
  for (const HandlePtr& parent : parents) {
    if (parent->engine.get() != this) {
      // Ids are unique only within a runtime.
      plan.memo_key.clear();
    }
    plan.parents.push_back(
        {parent->static_table ? parent->static_table->data : nullptr, parent->node});
    plan.node->parent_ids.push_back(parent->node->id);
  }
  if (!graph) {
    graph = graph_of(parents);
  }
  if (graph && graph->system != system_) {
    fail(ErrorKind::GraphConflict, "graph '{}' belongs to another runtime than {}", graph->name,
         parents[0]->node->label());
  }

  auto handle = std::make_shared<Handle>();
  handle->engine = shared_from_this();
  Reference reference;
  if (graph) {
    simulation_.prepare_load(*graph);
    Created created = graph->create(plan, holder);
    reference = std::move(created.reference);
    handle->static_table =
        created.static_table ? adopt_static(plan.node, created.static_table) : nullptr;
  } else {
    handle->static_table =
        create_static(plan, parents.empty() ? nullptr : parents[0]->static_table.get());
    reference = Reference::first(handle->static_table->node, holder);
  }
  handle->node = reference.node();
  if (scope) {
    scope->add(std::move(reference));
  } else {
    handle->own = std::move(reference);
  }
  return handle;
}

HandlePtr Engine::derive(const NodePtr& node, std::span<const HandlePtr> parents, MakeOperator make,
                         const Params& params, std::size_t levels) {
  try {
    const std::size_t depth = depth_below(parents, levels);
    HandlePtr handle = create(node, nullptr, parents, std::move(make),
                              memo_key(*node, parents, params, *environment()->functions));
    handle->depth = handle->static_table && stands_alone(*handle->static_table->data) ? 0 : depth;
    return handle;
  } catch (...) {
    throw with_context(node->operation, current_error());
  }
}

Table Engine::read(BatchSource& source) {
  const NodePtr node =
      new_node("read", fmt::format(R"({{"file":{}}})", json_string(source.name())));
  const auto* reader = dynamic_cast<const RegionReader*>(&source);
  return Table(create(node, nullptr, {}, [&](auto) {
    if (const RegionSourcePtr regions = reader != nullptr ? reader->unread() : nullptr) {
      const std::size_t bytes = std::min(regions->cache_bytes(), memory_limit_ / 4);
      return make_lazy_source(environment(),
                              std::make_shared<PieceCache>(regions, bytes, system_->pool,
                                                           system_->pool->thread_count()));
    }
    if (auto* whole = dynamic_cast<WholeSource*>(&source)) {
      whole->load(*system_->pool);
    }
    return make_static_source(environment(), source.schema(), [&] { return source.next(); });
  }));
}

std::shared_ptr<StaticTable> Engine::create_static(const NodePlan& plan,
                                                   StaticTable* first_parent) {
  if (!plan.memo_key.empty()) {
    const std::scoped_lock lock(first_parent->memo_mutex);
    const auto known = first_parent->memo.find(plan.memo_key);
    if (auto table = known != first_parent->memo.end() ? known->second.lock() : nullptr) {
      return table;
    }
  }
  std::vector<TablePtr> tables;
  tables.reserve(plan.parents.size());
  for (const Parent& parent : plan.parents) {
    tables.push_back(parent.static_table);
  }
  const MemoryAccount::Use use(plan.node->account.get());
  const OperatorPtr op = plan.make(tables);
  auto table = adopt_static(plan.node, op->load(tables, 0, simulation_.time_for_static_tables()));
  if (!plan.memo_key.empty() && op->reuse() != Reuse::Never) {
    const std::scoped_lock lock(first_parent->memo_mutex);
    first_parent->purger.before_insert(first_parent->memo,
                                       [](const auto& entry) { return entry.second.expired(); });
    first_parent->memo[plan.memo_key] = table;
  }
  return table;
}

std::shared_ptr<StaticTable> Engine::adopt_static(const NodePtr& node, TablePtr data) const {
  node->schema = data->schema;
  if (system_->tracer->is_on()) {
    system_->tracer->record(node->trace_record());
  }
  auto table = std::make_shared<StaticTable>();
  table->data = std::move(data);
  table->node = node;
  return table;
}

} // namespace tickgraph
