#include "actors/worker_pool.hpp"

#include "base/bits.hpp"
#include "base/errors.hpp"
#include "base/thread_sanitizer.hpp"
#include "recycler/heap.hpp"

#include <boost/container/small_vector.hpp>
#include <caf/execution_unit.hpp>
#include <caf/resumable.hpp>
#include <pthread.h>
#include <sched.h>

#include <algorithm>

namespace tickgraph {
namespace {

/// Parallel jobs come in series, and waking a thread takes about this long.
constexpr auto spin_time = std::chrono::microseconds(100);
constexpr std::size_t messages_per_turn = 256;

thread_local int this_thread_number = 0;

std::size_t usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0
             ? static_cast<std::size_t>(CPU_COUNT(&cores))
             : std::max(1U, std::thread::hardware_concurrency());
}

template <class Done> void spin_until(Done done) {
  for (const SteadyTime end = steady_now() + spin_time; !done() && steady_now() < end;) {
    std::this_thread::yield();
  }
}

} // namespace

/// The actors that are ready on one thread.
class WorkerPool::Unit final : public caf::execution_unit {
public:
  explicit Unit(WorkerPool& owner)
      : execution_unit(owner.system_), pool(owner), outer_(std::exchange(current, this)) {}
  Unit(const Unit&) = delete;
  Unit& operator=(const Unit&) = delete;
  ~Unit() override { current = outer_; }

  void exec_later(caf::resumable* actor) override {
    if (pool.is_seeded()) {
      pool.enqueue(actor);
    } else {
      ready_.push_back(actor);
    }
  }

  [[nodiscard]] bool has_ready() const { return next_ < ready_.size(); }

  caf::resumable* take() {
    caf::resumable* actor = ready_[next_++];
    if (2 * next_ >= ready_.size()) {
      ready_.erase(ready_.begin(),
                   ready_.begin() + static_cast<std::ptrdiff_t>(std::exchange(next_, 0)));
    }
    return actor;
  }

  void resume(caf::resumable* actor, std::size_t messages = messages_per_turn) {
    const tsan::Checking unchecked(false);
    if (actor->resume(this, messages) == caf::resumable::resume_later) {
      exec_later(actor);
    } else {
      intrusive_ptr_release(actor);
    }
  }

  static thread_local Unit* current;
  WorkerPool& pool;
  std::optional<SteadyTime> clock_reading;

private:
  Unit* outer_;
  boost::container::small_vector<caf::resumable*, 16> ready_;
  std::size_t next_ = 0;
};

thread_local WorkerPool::Unit* WorkerPool::Unit::current = nullptr;

struct WorkerPool::Job {
  const std::function<void(std::size_t)>& part;
  std::size_t count;
  const MemoryAccount* account = MemoryAccount::current();
  std::atomic<std::size_t> next = 0;
  std::atomic<std::size_t> helpers = 0;
  std::mutex failure_mutex{};
  std::size_t failed_part = 0;
  std::exception_ptr failure{};

  /// Parts are taken in order, so when one fails all lower ones have begun and the rest can go.
  void run_parts() {
    for (std::size_t index = next++; index < count; index = next++) {
      try {
        part(index);
      } catch (...) {
        next = count;
        const std::scoped_lock lock(failure_mutex);
        if (!failure || index < failed_part) {
          failed_part = index;
          failure = std::current_exception();
        }
      }
    }
  }
};

WorkerPool::WorkerPool(std::size_t threads, std::optional<std::uint64_t> seed)
    : thread_count_(seed          ? 0
                    : threads > 0 ? threads
                                  : usable_cores()),
      random_state_(mix_bits(seed.value_or(0))) {}

WorkerPool::~WorkerPool() { stop(); }

void WorkerPool::start(caf::actor_system& system) {
  system_ = &system;
  for (std::size_t index = 0; index < thread_count_; ++index) {
    threads_.emplace_back([this, index] { work(static_cast<int>(index) + 1); });
  }
}

void WorkerPool::stop() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
    wake(2 * threads_.size());
  }
  for (std::thread& thread : threads_) {
    thread.join();
  }
  threads_.clear();
  timers_.clear();
}

void WorkerPool::drain() {
  Unit unit(*this);
  for (std::unique_lock lock(mutex_); !ready_.empty(); lock.lock()) {
    caf::resumable* actor = ready_.front();
    ready_.pop_front();
    lock.unlock();
    for (unit.resume(actor); unit.has_ready();) {
      unit.resume(unit.take());
    }
  }
}

void WorkerPool::work(int number) {
  this_thread_number = number;
  pthread_setname_np(pthread_self(), "tickgraph");
  Unit unit(*this);
  bool helped = false;
  for (std::unique_lock lock(mutex_);;) {
    const auto job = std::ranges::find_if(jobs_, [this](const Job* candidate) {
      return candidate->next < candidate->count && candidate->helpers + 1 < thread_count_;
    });
    if (!timers_.empty() && timers_.begin()->first <= steady_now()) {
      const auto timer = timers_.extract(timers_.begin());
      leave_timers_watched();
      lock.unlock();
      timer.mapped().fire();
    } else if (!ready_.empty()) {
      unit.exec_later(ready_.front());
      ready_.pop_front();
      leave_timers_watched();
      lock.unlock();
    } else if (job != jobs_.end()) {
      help(**job, lock);
      helped = true;
      continue;
    } else if (stopping_) {
      return;
    } else {
      sleep(lock, std::exchange(helped, false));
      continue;
    }
    unit.clock_reading.reset();
    // A graph that always has more to do must not keep the others from this thread.
    for (std::size_t turns = 0; unit.has_ready() && turns < messages_per_turn; ++turns) {
      unit.resume(unit.take());
    }
    lock.lock();
    while (unit.has_ready()) {
      ready_.push_back(unit.take());
    }
  }
}

void WorkerPool::sleep(std::unique_lock<std::mutex>& lock, bool expects_more) {
  if (expects_more) {
    const std::uint64_t seen = arrivals_;
    ++spinners_;
    lock.unlock();
    spin_until([&] { return arrivals_ != seen; });
    lock.lock();
    --spinners_;
  } else if (!timers_.empty() && !timers_watched_) {
    timers_watched_ = true;
    const SteadyTime due = timers_.begin()->first;
    timers_changed_.wait_until(lock, due);
    timers_watched_ = false;
  } else {
    ++sleepers_;
    work_arrived_.wait(lock);
    --sleepers_;
  }
}

/// Wakes a thread for each ready actor, and `more`. Needs the mutex.
void WorkerPool::wake(std::size_t more) {
  std::size_t count = ready_.size() + more;
  arrivals_ += count;
  count -= std::min(count, spinners_);
  for (std::size_t woken = 0; woken < std::min(count, sleepers_); ++woken) {
    work_arrived_.notify_one();
  }
  if (count > sleepers_ && timers_watched_) {
    timers_changed_.notify_one();
  }
}

/// Any turn may prove long, and must not stop the clocks of other graphs. Needs the mutex.
void WorkerPool::leave_timers_watched() {
  if (!timers_.empty() && !timers_watched_) {
    wake(1);
  }
}

void WorkerPool::enqueue(caf::resumable* actor) {
  const std::scoped_lock lock(mutex_);
  ready_.push_back(actor);
  wake(0);
}

void WorkerPool::post_at(SteadyTime time, const void* owner, std::function<void()> fire) {
  const std::scoped_lock lock(mutex_);
  const auto timer = timers_.emplace(time, Timer{owner, std::move(fire)});
  if (timers_watched_ && timer == timers_.begin()) {
    timers_changed_.notify_one();
  } else if (!timers_watched_ && this_thread_number == 0) {
    // A worker would watch the timer itself when it has finished, or `share` that task.
    wake(1);
  }
}

void WorkerPool::cancel_timers(const void* owner) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(timers_, [owner](const auto& timer) { return timer.second.owner == owner; });
}

void WorkerPool::share() {
  Unit* unit = Unit::current;
  const std::scoped_lock lock(mutex_);
  while (unit->has_ready()) {
    ready_.push_back(unit->take());
  }
  wake(!timers_.empty() && !timers_watched_ ? 1 : 0);
}

std::shared_ptr<Outcome> WorkerPool::call(std::string_view what,
                                          const std::function<void(const Reply&)>& send) {
  check_may_wait(what);
  auto outcome = std::make_shared<Outcome>();
  {
    Unit unit(*this);
    if (is_seeded()) {
      const std::scoped_lock turn(seeded_turn_);
      send(Reply(outcome));
      run_seeded(unit, *outcome);
      return outcome;
    }
    send(Reply(outcome));
    while (unit.has_ready() && outcome->is_complete == 0) {
      unit.resume(unit.take());
    }
    if (unit.has_ready()) {
      share();
    }
  }
  outcome->is_complete.wait(0);
  return outcome;
}

/// One message a turn, so that every order of messages is reachable.
void WorkerPool::run_seeded(Unit& unit, const Outcome& outcome) {
  for (std::unique_lock lock(mutex_); !ready_.empty() && outcome.is_complete == 0; lock.lock()) {
    std::swap(ready_[mix_bits(++random_state_) % ready_.size()], ready_.back());
    caf::resumable* actor = ready_.back();
    ready_.pop_back();
    lock.unlock();
    unit.resume(actor, 1);
  }
}

void WorkerPool::run(std::size_t count, const std::function<void(std::size_t)>& part) {
  Job job{part, count};
  if (count > 1 && thread_count_ > 1) {
    std::unique_lock lock(mutex_);
    jobs_.push_back(&job);
    wake(std::min(count, thread_count_) - 1);
    lock.unlock();
    job.run_parts();
    spin_until([&] { return job.helpers == 0; });
    lock.lock();
    std::erase(jobs_, &job);
    helper_left_.wait(lock, [&] { return job.helpers == 0; });
  } else {
    job.run_parts();
  }
  if (job.failure) {
    std::rethrow_exception(job.failure);
  }
}

void WorkerPool::help(Job& job, std::unique_lock<std::mutex>& lock) {
  ++job.helpers;
  lock.unlock();
  {
    const MemoryAccount::Use use(job.account);
    job.run_parts();
  }
  lock.lock();
  --job.helpers;
  helper_left_.notify_all();
}

caf::execution_unit* WorkerPool::here() const {
  return Unit::current != nullptr && &Unit::current->pool == this ? Unit::current : nullptr;
}

bool WorkerPool::is_inside() { return Unit::current != nullptr; }

void WorkerPool::check_may_wait(std::string_view what) {
  if (is_inside()) {
    fail(ErrorKind::WouldDeadlock,
         "{} waits for a graph, so it cannot be called inside a cycle, as from an inline listener; "
         "use a queued listener, or hand the work to another thread",
         what);
  }
}

SteadyTime WorkerPool::read_clock() { return Unit::current->clock_reading.emplace(steady_now()); }

SteadyTime WorkerPool::recent_time() {
  const std::optional<SteadyTime>& reading = Unit::current->clock_reading;
  return reading ? *reading : read_clock();
}

int WorkerPool::thread_number() { return this_thread_number; }

} // namespace tickgraph
