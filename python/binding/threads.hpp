#pragma once

// How Python's threads and the engine's take turns with the GIL, up to the interpreter's exit.

#include <tickgraph/error.hpp>

#include <nanobind/nanobind.h>

#include <functional>
#include <memory>

namespace tickgraph::python {

namespace nb = nanobind;

/// From now on, a forked child refuses the engine, whose threads it lacks.
void watch_for_forks();
[[nodiscard]] bool is_forked();

/// Releases the GIL, if this thread has it. Whatever may wait for a graph needs this, because the
/// graph may be waiting for the GIL to call a listener or a formula. Throws in a forked child.
class Unlocked {
public:
  Unlocked();
  Unlocked(const Unlocked&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;
  ~Unlocked();

private:
  PyThreadState* state_ = nullptr;
};

inline constexpr nb::call_guard<Unlocked> unlocked{};

/// Makes a call that blocks in the engine. Ctrl-C ends the wait, though not the call, which must
/// therefore own all that it uses.
void wait_for(std::function<void()> call);

/// A Python function that any thread may call, copy and drop.
class Callback {
public:
  explicit Callback(nb::object function);

  /// Calls `use` with the function, under the GIL. An exception leaves with its traceback as text.
  void with(const std::function<void(nb::handle)>& use) const;

private:
  std::shared_ptr<PyObject> function_;
};

/// Refuses further callbacks and waits for those under way, which an exiting interpreter would end
/// by unwinding the engine's threads.
void end_callbacks();

/// A handle that Python owns. Dropping the last one waits for its graph.
template <class Base> class Held : public Base {
public:
  Held(Base base) : Base(std::move(base)) {}
  Held(Held&& other) noexcept : Base(std::move(static_cast<Base&>(other))) {
    other.is_moved_ = true;
  }
  ~Held() { // NOLINT(bugprone-exception-escape): `Unlocked` throws only in a forked child.
    if (is_moved_) {
      return;
    }
    auto base = std::make_unique<Base>(std::move(static_cast<Base&>(*this)));
    if (is_forked()) {
      (void)base.release(); // NOLINT(bugprone-unused-return-value): no graph would answer.
    } else {
      const Unlocked released;
      base.reset();
    }
  }

private:
  bool is_moved_ = false;
};

} // namespace tickgraph::python
