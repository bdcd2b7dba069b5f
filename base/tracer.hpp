#pragma once

#include "base/trace.hpp"

#include <tickgraph/trace.hpp>

#include <atomic>
#include <map>
#include <memory>
#include <mutex>

namespace tickgraph {

class TraceWriter;

/// What a graph does when the trace's writer is far behind.
enum class IfBehind : std::uint8_t { Wait, Drop };

/// A runtime's trace, which can be switched on and off. Threads: any.
class Tracer {
public:
  explicit Tracer(const Settings& settings) : settings_(settings) {}

  /// Ends the trace that is running, and starts one if `options` say where to. Throws
  /// `ErrorKind::Output` if the old one is not whole, or the new one cannot be written.
  void switch_to(const TraceOptions& options);
  /// Ends the trace without a word about errors.
  void close() noexcept;

  [[nodiscard]] bool is_on() const { return is_on_.load(std::memory_order_relaxed); }
  /// Tables and releases are recorded even while it is off, so that a trace can begin with the live
  /// tables. Only cycles and the work between them wait or are dropped.
  void record(trace::Record record, IfBehind if_behind = IfBehind::Wait);
  /// Waits until all is written. Throws `ErrorKind::Output` if some could not be.
  void flush();

private:
  std::shared_ptr<TraceWriter> take_writer();

  const Settings settings_;
  const SteadyTime origin_ = steady_now();
  std::atomic<bool> is_on_ = false;
  /// Held through a switch, which may take long.
  std::mutex switching_;
  std::mutex mutex_;
  std::map<TableId, trace::Table> live_tables_;
  std::shared_ptr<TraceWriter> writer_;
};

} // namespace tickgraph
