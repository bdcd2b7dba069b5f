#include "python/binding/threads.hpp"

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <future>
#include <thread>

namespace tickgraph::python {
namespace {

constexpr std::chrono::milliseconds signal_interval(20);

bool has_forked = false;
std::atomic<bool> callbacks_have_ended = false;
std::atomic<int> callbacks_under_way = 0;
thread_local int callbacks_on_this_thread = 0;
/// Ctrl-C ended a callback, and is raised again once the engine has returned.
thread_local bool was_interrupted = false;

/// Runs `call` under the GIL, unless callbacks have ended.
template <class Call> bool call_back(const Call& call) {
  const auto leave = [](int* depth) {
    --*depth;
    --callbacks_under_way;
  };
  ++callbacks_under_way;
  const std::unique_ptr<int, decltype(leave)> entered(&++callbacks_on_this_thread);
  if (callbacks_have_ended) {
    return false;
  }
  const nb::gil_scoped_acquire locked;
  call();
  return true;
}

} // namespace

void watch_for_forks() {
  pthread_atfork(nullptr, nullptr, [] { has_forked = true; });
}

bool is_forked() { return has_forked; }

Unlocked::Unlocked() {
  if (has_forked) {
    throw Error(ErrorKind::Stopped,
                "a forked process lacks the engine's threads; use the method 'spawn'");
  }
  state_ = PyGILState_Check() != 0 ? PyEval_SaveThread() : nullptr;
}

Unlocked::~Unlocked() {
  try {
    if (state_ != nullptr) {
      PyEval_RestoreThread(state_);
    }
  } catch (...) {
    // An exiting interpreter ends a daemon thread here by unwinding it, which would abort.
    while (true) {
      pause();
    }
  }
  if (callbacks_on_this_thread == 0 && std::exchange(was_interrupted, false)) {
    PyErr_SetInterrupt();
  }
}

void wait_for(std::function<void()> call) {
  // Only the main thread gets signals. From a callback, the engine must see who is waiting, so that
  // it can refuse a wait that would never end.
  if (gettid() != getpid() || callbacks_on_this_thread > 0 || has_forked) {
    const Unlocked released;
    call();
    return;
  }
  std::packaged_task task(std::move(call));
  std::future<void> done = task.get_future();
  std::thread(std::move(task)).detach();
  while (PyErr_CheckSignals() == 0) {
    const Unlocked released;
    if (done.wait_for(signal_interval) == std::future_status::ready) {
      done.get();
      return;
    }
  }
  throw nb::python_error();
}

Callback::Callback(nb::object function)
    : function_(function.release().ptr(),
                [](PyObject* object) { call_back([&] { Py_DECREF(object); }); }) {}

void Callback::with(const std::function<void(nb::handle)>& use) const {
  const auto call = [&] {
    try {
      use(function_.get());
    } catch (const nb::python_error& error) {
      was_interrupted = was_interrupted || error.matches(PyExc_KeyboardInterrupt);
      throw Error(ErrorKind::Host, error.what());
    }
  };
  if (!call_back(call)) {
    throw Error(ErrorKind::Stopped, "the interpreter is exiting");
  }
}

void end_callbacks() {
  callbacks_have_ended = true;
  while (callbacks_under_way > 0) {
    if (PyErr_CheckSignals() != 0) {
      throw nb::python_error();
    }
    const Unlocked released;
    std::this_thread::sleep_for(signal_interval);
  }
}

} // namespace tickgraph::python
