#pragma once

#include "actors/reply.hpp"
#include "base/executor.hpp"
#include "base/instants.hpp"

#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

namespace caf {
class actor_system;
class execution_unit;
class resumable;
} // namespace caf

namespace tickgraph {

/// The scheduling policy, and the threads that run actors, timers and the parts of parallel jobs.
///
/// An actor that a message makes ready stays on the sender's thread, because most turns are far
/// shorter than waking a sleeper. Only before long work does a thread `share` what waits on it. A
/// host thread that waits for a reply runs the actors that its request made ready.
class WorkerPool final : public Executor {
public:
  /// With a `seed` there are no threads: callers run all ready actors, in an order that it decides.
  WorkerPool(std::size_t threads, std::optional<std::uint64_t> seed);
  WorkerPool(const WorkerPool&) = delete;
  WorkerPool& operator=(const WorkerPool&) = delete;
  ~WorkerPool() override;

  void start(caf::actor_system& system);
  /// Joins the threads. Parallel jobs then run on their caller.
  void stop();
  /// Runs on the calling thread what is still ready.
  void drain();
  [[nodiscard]] std::size_t thread_count() const { return thread_count_; }
  [[nodiscard]] bool is_seeded() const { return thread_count_ == 0; }

  /// Makes an actor ready for any worker.
  void enqueue(caf::resumable* actor);
  /// Calls `fire` on a worker at that time, unless the pool stops first.
  void post_at(SteadyTime time, const void* owner, std::function<void()> fire);
  void cancel_timers(const void* owner);
  /// Hands the actors that wait on this thread to the workers.
  void share();

  /// Calls `send` with a reply slot, and waits for the outcome. `what` names the call in errors.
  std::shared_ptr<Outcome> call(std::string_view what,
                                const std::function<void(const Reply&)>& send);

  void run(std::size_t count, const std::function<void(std::size_t)>& part) override;

  /// The context for a send whose receiver may run on this thread. Null outside the pool's work.
  [[nodiscard]] caf::execution_unit* here() const;
  /// Whether this thread is doing a pool's work, so that waiting could hold up what it waits for.
  static bool is_inside();
  /// Throws `ErrorKind::WouldDeadlock` if it is.
  static void check_may_wait(std::string_view what);
  /// Reading the clock costs as much as a short turn. So inside the pool's work, `recent_time`
  /// gives this thread's last `read_clock`, unless the thread has waited or taken other work since.
  static SteadyTime read_clock();
  static SteadyTime recent_time();
  /// 1 and up for workers, 0 for the host's threads.
  static int thread_number();

private:
  class Unit;
  struct Job;
  struct Timer {
    const void* owner;
    std::function<void()> fire;
  };

  void work(int number);
  void sleep(std::unique_lock<std::mutex>& lock, bool expects_more);
  void wake(std::size_t more);
  void leave_timers_watched();
  void help(Job& job, std::unique_lock<std::mutex>& lock);
  void run_seeded(Unit& unit, const Outcome& outcome);

  std::size_t thread_count_;
  std::uint64_t random_state_;
  std::mutex seeded_turn_;
  caf::actor_system* system_ = nullptr;
  std::vector<std::thread> threads_;

  std::mutex mutex_;
  std::deque<caf::resumable*> ready_;
  std::vector<Job*> jobs_;
  std::multimap<SteadyTime, Timer> timers_;
  std::condition_variable work_arrived_;
  /// One sleeper watches the timers, on its own condition, so that a tick wakes one thread.
  std::condition_variable timers_changed_;
  std::condition_variable helper_left_;
  std::size_t sleepers_ = 0;
  std::size_t spinners_ = 0;
  bool timers_watched_ = false;
  bool stopping_ = false;
  std::atomic<std::uint64_t> arrivals_ = 0;
};

} // namespace tickgraph
