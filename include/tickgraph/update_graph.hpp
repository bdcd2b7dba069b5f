#pragma once

#include <tickgraph/input.hpp>
#include <tickgraph/mirror.hpp>
#include <tickgraph/stats.hpp>

#include <memory>
#include <optional>
#include <string>

namespace tickgraph {

enum class Clock : std::uint8_t {
  Wall,      ///< Cycles by itself. Cycles that an overrun made it miss are skipped.
  Simulated, ///< Shares the runtime's simulated clock, and skips cycles that have nothing to do.
  Manual,    ///< Has a clock of its own, which each `step` advances by one cycle.
};

struct GraphOptions {
  /// Cycles fall on multiples of this since the epoch.
  Duration cycle = std::chrono::milliseconds(100);
  Clock clock = Clock::Wall;
  /// What a wall or manual clock shows at first. By default the real time and the epoch.
  std::optional<Instant> start{};
  /// Writers are held back while this many rows wait. An empty queue takes a batch of any size.
  std::int64_t max_queued_rows = std::int64_t{1} << 22;
  /// A wall-clock graph also starts a cycle as soon as rows arrive, without waiting for its timer.
  bool cycle_on_input = false;
  /// For a wall-clock graph: called once for an overrun, as soon as its deadline passes, on a
  /// thread of its own. Of the overruns that end during a call, only the last is reported.
  std::function<void(const Overrun&)> on_overrun{};
};

struct ReplayOptions {
  /// The column with each row's time: instants, ISO 8601 text, or epoch numbers. In the table it
  /// holds instants.
  std::string time;
  /// What epoch numbers count: "s", "ms", "us" or "ns".
  std::string unit{};
  /// Keeps only each cycle's rows, in place of all rows so far.
  bool blink = false;
  /// Loads all rows and sorts them by time first. Otherwise a time that runs backwards is an error.
  bool sort = false;
};

struct GeneratorOptions {
  /// Rows a second. The time between two is rounded to nanoseconds.
  double rate;
  /// Formulas as for `Table::update`. Their random functions follow the runtime's seed.
  Strings columns{};
  Params params{};
  /// Rows arrive independently of each other, in place of evenly.
  bool poisson = false;
  std::optional<Instant> start_time{};
  /// Ends it after so many, which makes it a finite input.
  std::optional<std::int64_t> rows{};
  bool blink = false;
};

class Engine;
class Graph;

/// A handle to a graph of ticking tables that advance together, one cycle at a time. The graph runs
/// until it is stopped or its runtime is destroyed. Threads: any.
class UpdateGraph {
public:
  UpdateGraph(std::shared_ptr<Engine> engine, std::shared_ptr<Graph> graph)
      : engine_(std::move(engine)), graph_(std::move(graph)) {}

  [[nodiscard]] const std::string& name() const;

  [[nodiscard]] Publisher publisher(const Schema& schema) const;
  [[nodiscard]] InputTable input_table(const Schema& schema, const Strings& key_cols = {}) const;
  /// One column, `Timestamp`, in which row n is `start_time + n * period` and shows once that time
  /// has come. By default it starts at its first cycle, rounded down to a multiple of the period.
  [[nodiscard]] Table time_table(Duration period, std::optional<Instant> start_time = {},
                                 bool blink_table = false) const;
  /// Shows each row of `source` in the first cycle at or after its time, reading as it goes.
  [[nodiscard]] Table replay(std::unique_ptr<BatchSource> source,
                             const ReplayOptions& options) const;
  /// The same for sources with the same columns, interleaved by time. Ties go to the earlier one.
  [[nodiscard]] Table replay(std::vector<std::unique_ptr<BatchSource>> sources,
                             const ReplayOptions& options) const;
  /// A `Timestamp` at the given rate, as in `time_table`, and the columns.
  [[nodiscard]] Table generator(const GeneratorOptions& options) const;

  /// A copy in this graph of a table of any graph, of the same kind. It starts with the present
  /// rows, and gets one delta in each cycle for all the changes that are due. Blink rows arrive
  /// exactly once. It never holds up the table, and fails when that does. A static table is
  /// returned as it is.
  [[nodiscard]] Table mirror(const Table& table, const MirrorOptions& options = {}) const;
  /// A mirror of a table that is named later, with which to close a loop.
  [[nodiscard]] Feedback feedback(const Schema& schema, bool blink = false,
                                  const MirrorOptions& options = {}) const;

  /// Runs the next cycle of a manual or simulated graph, on the calling thread where it can.
  void step() const;
  /// Returns once the rows added before the call have been through a cycle.
  void flush() const;

  /// The time of the last cycle to start.
  [[nodiscard]] Instant now() const;
  /// Never waits for a cycle.
  [[nodiscard]] GraphStats stats() const;
  /// For the live tables and listeners, in the order in which they were made.
  [[nodiscard]] std::vector<TableStats> table_stats() const;

  /// Lets the cycle in progress end, then stops the graph and its tables for good.
  void stop() const;

private:
  friend class ScriptedSource;

  std::shared_ptr<Engine> engine_;
  std::shared_ptr<Graph> graph_;
};

} // namespace tickgraph
