#pragma once

#include "base/instants.hpp"

#include <tickgraph/stats.hpp>

#include <functional>
#include <memory>
#include <mutex>
#include <thread>

namespace tickgraph {

/// Tells the host of a graph's overruns. It has a thread of its own, because a stuck cycle may hold
/// every worker.
class Watchdog {
public:
  explicit Watchdog(std::function<void(const Overrun&)> on_overrun);
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;
  ~Watchdog();

  /// For a cycle that is due at `start`, and again when it begins.
  void expect(std::int64_t step, SteadyTime start, SteadyTime deadline);
  void cycle_ended(SteadyTime end);
  /// Waits for a call that is under way. From that call it cannot, and returns false.
  bool stop();

private:
  struct State;

  std::shared_ptr<State> state_;
  std::thread thread_;
  std::thread::id thread_id_ = thread_.get_id();
  std::once_flag joined_;
};

} // namespace tickgraph
