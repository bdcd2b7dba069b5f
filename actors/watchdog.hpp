#pragma once

#include "base/instants.hpp"

#include <tickgraph/stats.hpp>

#include <functional>
#include <memory>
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

  void cycle_began(std::int64_t step, SteadyTime start, SteadyTime deadline);
  void cycle_ended(SteadyTime end);
  /// Waits for a call that is under way, unless it is made from that call.
  void stop();

private:
  struct State;

  std::shared_ptr<State> state_;
  std::thread thread_;
};

} // namespace tickgraph
