#pragma once

#include <tickgraph/tickgraph.hpp>

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <unistd.h>

namespace tickgraph::python {

namespace nb = nanobind;

/// Releases the GIL, if this thread has it. Whatever may wait for a graph needs this, because the
/// graph may be waiting for the GIL to call a listener or a formula.
class Unlocked {
public:
  Unlocked() : state_(PyGILState_Check() != 0 ? PyEval_SaveThread() : nullptr) {}
  Unlocked(const Unlocked&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;
  ~Unlocked() {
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
  }

private:
  PyThreadState* state_;
};

inline constexpr nb::call_guard<Unlocked> unlocked{};

/// A handle that Python owns. Dropping the last one waits for its graph.
template <class Base> class Held : public Base {
public:
  Held(Base base) : Base(std::move(base)) {}
  Held(Held&& other) noexcept : Base(std::move(static_cast<Base&>(other))) {
    other.is_moved_ = true;
  }
  ~Held() {
    if (!is_moved_) {
      const Unlocked released;
      const Base dropped(std::move(static_cast<Base&>(*this)));
    }
  }

private:
  bool is_moved_ = false;
};

using HeldTable = Held<Table>;

/// A Python function that any thread may call, copy and drop.
class Callback {
public:
  explicit Callback(nb::object function)
      : function_(function.release().ptr(), [](PyObject* object) {
          if (Py_IsInitialized() != 0) {
            const nb::gil_scoped_acquire locked;
            Py_DECREF(object);
          }
        }) {}

  /// Calls `use` with the function, under the GIL. An exception leaves with its traceback as text.
  template <class Use> auto with(Use use) const {
    const nb::gil_scoped_acquire locked;
    try {
      return use(nb::handle(function_.get()));
    } catch (const nb::python_error& error) {
      if (error.matches(PyExc_KeyboardInterrupt)) {
        PyErr_SetInterrupt();
      }
      throw Error(ErrorKind::Host, error.what());
    }
  }

private:
  std::shared_ptr<PyObject> function_;
};

/// Columns by name and the name of their type.
using Fields = std::vector<std::pair<std::string, std::string>>;
using Names = std::vector<std::string>;

Fields fields_of(const Schema& schema);
Schema schema_of(const Fields& fields);
/// From None, a bool, a number, a string or a `Value`.
Value value_of(nb::handle object);
Params params_of(const nb::dict& values);

void bind_data(nb::module_& module);
void bind_arrow(nb::module_& module, nb::class_<Batch>& batch);
void bind_tables(nb::module_& module);
void bind_runtime(nb::module_& module);

} // namespace tickgraph::python
