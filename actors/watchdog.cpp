#include "actors/watchdog.hpp"

#include <condition_variable>
#include <mutex>
#include <optional>
#include <utility>

namespace tickgraph {

struct Watchdog::State {
  struct Running {
    std::int64_t step;
    SteadyTime start;
    SteadyTime deadline;
  };

  std::function<void(const Overrun&)> on_overrun;
  std::mutex mutex{};
  std::condition_variable changed{};
  /// The cycle in progress, until it has been reported.
  std::optional<Running> running{};
  /// The latest overrun that ended before it could be reported.
  std::optional<Overrun> ended{};
  std::int64_t reported_step = 0;
  bool stopping = false;

  void watch() {
    for (std::unique_lock lock(mutex); !stopping;) {
      std::optional<Overrun> overrun = std::exchange(ended, std::nullopt);
      if (const SteadyTime now = steady_now(); !overrun && running && now > running->deadline) {
        overrun = {running->step, now - running->start, true};
        reported_step = running->step;
        running.reset();
      }
      if (overrun) {
        lock.unlock();
        report(*overrun);
        lock.lock();
      } else if (running) {
        changed.wait_until(lock, SteadyTime(running->deadline));
      } else {
        changed.wait(lock);
      }
    }
    on_overrun = nullptr;
  }

  void report(const Overrun& overrun) const {
    try {
      on_overrun(overrun);
    } catch (...) { // NOLINT(bugprone-empty-catch): the graph is not to blame, and goes on
    }
  }
};

Watchdog::Watchdog(std::function<void(const Overrun&)> on_overrun)
    : state_(new State{std::move(on_overrun)}), thread_([state = state_] { state->watch(); }) {}

Watchdog::~Watchdog() {
  if (!stop() && thread_.joinable()) {
    thread_.detach();
  }
}

void Watchdog::expect(std::int64_t step, SteadyTime start, SteadyTime deadline) {
  const std::scoped_lock lock(state_->mutex);
  if (step != state_->reported_step) {
    state_->running = {step, start, deadline};
    state_->changed.notify_one();
  }
}

void Watchdog::cycle_ended(SteadyTime end) {
  const std::scoped_lock lock(state_->mutex);
  if (const auto cycle = std::exchange(state_->running, std::nullopt);
      cycle && end > cycle->deadline) {
    state_->ended = {cycle->step, end - cycle->start, false};
    state_->changed.notify_one();
  }
}

bool Watchdog::stop() {
  {
    const std::scoped_lock lock(state_->mutex);
    state_->stopping = true;
    state_->changed.notify_one();
  }
  if (thread_id_ == std::this_thread::get_id()) {
    return false;
  }
  std::call_once(joined_, [this] { thread_.join(); });
  return true;
}

} // namespace tickgraph
