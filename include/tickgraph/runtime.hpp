#pragma once

#include <tickgraph/function.hpp>
#include <tickgraph/settings.hpp>
#include <tickgraph/trace.hpp>
#include <tickgraph/update_graph.hpp>

#include <cstdint>
#include <memory>
#include <optional>

namespace tickgraph {

struct RuntimeOptions {
  /// Worker threads, which all graphs share. 0 gives one for each core that the process may use.
  std::size_t threads = 0;
  /// Decides the values of the random functions in formulas.
  std::uint64_t seed = 0;
  Settings settings{};
  /// The most bytes that tables may hold; 0 means three quarters of the usable memory. At the limit
  /// the recyclers' pools are emptied, and if that is not enough, the table that asked fails.
  std::size_t memory_limit = 0;
  /// Where the simulated clock starts. By default at the earliest replayed time, or else the epoch.
  std::optional<Instant> simulation_start{};
  TraceOptions trace{};
  /// For tests: starts no workers, and runs ready actors on the calling thread in a random order
  /// that this seed decides. Wall-clock graphs are then refused.
  std::optional<std::uint64_t> scheduler_seed{};
};

/// Owns the workers and the graphs. Destroying it stops them all; handles may outlive it, and then
/// throw `ErrorKind::Stopped` where they need it. Threads: any. From one of its own inline
/// listeners, the destructor cannot wait, and the graphs stop just after it.
class Runtime {
public:
  explicit Runtime(const RuntimeOptions& options = {});
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;
  ~Runtime();

  /// Starts a graph. Its name must be new in this runtime.
  [[nodiscard]] UpdateGraph graph(const std::string& name, const GraphOptions& options = {});

  /// A static table that shares the batch's data where it can.
  [[nodiscard]] Table new_table(const Batch& batch);
  /// A static table of all the rows of `source`.
  [[nodiscard]] Table new_table(BatchSource& source);
  /// A static table with no columns, to compute some on.
  [[nodiscard]] Table empty_table(std::int64_t size);

  /// Lets this runtime's formulas call `function`. A name may have several, with other parameters;
  /// a call takes the first that its arguments widen to.
  void register_function(const std::string& name, Function function);

  /// Runs the simulated graphs through every cycle up to `time`, as fast as they can go.
  void run_until(Instant time);
  /// Runs the simulated graphs until every finite input has ended and no added row waits. Timers
  /// then stand still while mirrors deliver what is on its way. Throws if a loop never comes to
  /// rest.
  void run();

  /// The ticking tables and listeners of all graphs, with their memory and what holds them.
  [[nodiscard]] std::vector<TableStats> live_tables();
  [[nodiscard]] MemoryStats memory() const;
  /// Frees the blocks that the recyclers keep for reuse, and gives free memory back to the system.
  void trim();

  /// Ends the trace that is running, and starts one if `options` say where to. Throws
  /// `ErrorKind::Output` if the old one is not whole, or the new one cannot be written.
  void trace(const TraceOptions& options);
  /// Writes out the trace so far. Throws `ErrorKind::Output` if any of it could not be written.
  void flush_trace();

private:
  std::shared_ptr<Engine> engine_;
};

} // namespace tickgraph
