#include "base/errors.hpp"
#include "operators/host_functions.hpp"
#include "operators/source/sources.hpp"
#include "runtime/engine.hpp"

#include <tickgraph/lend_function.hpp>

#include <algorithm>
#include <iterator>

namespace tickgraph {

Runtime::Runtime(const RuntimeOptions& options) : engine_(std::make_shared<Engine>(options)) {}

Runtime::~Runtime() {
  const auto shut_down = [engine = engine_] {
    engine->system().shut_down();
    engine->environment()->functions->clear();
    engine->system().tracer->close();
  };
  if (engine_->system().pool->here() != nullptr) {
    // From one of its own listeners, whose cycle must end before its graph can stop.
    std::thread(shut_down).detach();
  } else if (WorkerPool::is_inside()) {
    std::thread(shut_down).join();
  } else {
    shut_down();
  }
}

UpdateGraph Runtime::graph(const std::string& name, const GraphOptions& options) {
  const auto require = [&](bool condition, std::string_view rule) {
    if (!condition) {
      fail(ErrorKind::InvalidArgument, "graph '{}': {}", name, rule);
    }
  };
  require(!name.empty(), "it needs a name");
  require(options.cycle > Duration::zero(), "its cycle must be positive");
  require(options.max_queued_rows > 0, "its max_queued_rows must be positive");
  require(options.clock == Clock::Wall || !options.cycle_on_input,
          "cycle_on_input needs the wall clock");
  require(options.clock == Clock::Wall || !options.on_overrun, "on_overrun needs the wall clock");
  require(options.clock != Clock::Simulated || !options.start,
          "simulated graphs share one clock, which starts at the runtime's simulation_start");
  require(options.clock != Clock::Wall || !engine_->system().pool->is_seeded(),
          "the seeded scheduler has no threads to run a wall clock");
  return {engine_, engine_->system().start_graph(name, options)};
}

Table Runtime::new_table(const Batch& batch) {
  return Table(engine_->create(engine_->new_node("new_table"), nullptr, {}, [&](auto) {
    return make_static_source(
        engine_->environment(), batch.schema(),
        [next = std::optional(batch)]() mutable { return std::exchange(next, std::nullopt); });
  }));
}

Table Runtime::new_table(BatchSource& source) { return engine_->read(source); }

Table Runtime::empty_table(std::int64_t size) {
  const NodePtr node = engine_->new_node("empty_table", fmt::format(R"({{"size":{}}})", size));
  return Table(engine_->create(
      node, nullptr, {}, [&](auto) { return make_empty_table(engine_->environment(), size); }));
}

void Runtime::register_function(const std::string& name, Function function) {
  engine_->environment()->functions->add(name, std::move(function));
}

void lend_function(const Table& table, const std::string& name,
                   const std::shared_ptr<const Function>& function) {
  table.handle()->engine->environment()->functions->lend(name, function);
}

void Runtime::run_until(Instant time) { engine_->simulation().run_until(time); }

void Runtime::run() { engine_->simulation().run(); }

std::vector<TableStats> Runtime::live_tables() {
  std::vector<TableStats> all;
  for (const auto& graph : engine_->system().graphs()) {
    try {
      std::ranges::move(UpdateGraph(engine_, graph).table_stats(), std::back_inserter(all));
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::Stopped) {
        throw;
      }
    }
  }
  return all;
}

MemoryStats Runtime::memory() const {
  return {engine_->budget().bytes(), engine_->environment()->recyclers->bytes(),
          engine_->system().actor_count()};
}

void Runtime::trim() {
  engine_->environment()->recyclers->trim();
  heap::trim();
}

void Runtime::trace(const TraceOptions& options) { engine_->system().tracer->switch_to(options); }

void Runtime::flush_trace() { engine_->system().tracer->flush(); }

} // namespace tickgraph
