// The module's entry, and how errors leave it.

#include "python/binding/binding.hpp"

#include <array>

namespace tickgraph::python {
namespace {

/// `make_error` gives the exception for a message and the name of its kind.
void translate(const std::exception_ptr& thrown, void* make_error) {
  constexpr std::array kinds{"InvalidArgument", "UnknownName", "TypeMismatch", "Evaluation",
                             "BadInput",        "Output",      "Liveness",     "GraphConflict",
                             "WouldDeadlock",   "Stopped",     "OutOfMemory",  "Host"};
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    const std::string_view text = error.what();
    // A message may quote a file's bytes.
    const nb::object raised = nb::handle(static_cast<PyObject*>(make_error))(
        nb::bytes(text.data(), text.size()).attr("decode")("utf-8", "replace"),
        kinds.at(static_cast<std::size_t>(error.kind())));
    PyErr_SetObject(raised.type().ptr(), raised.ptr());
  }
}

} // namespace
} // namespace tickgraph::python

NB_MODULE(_tickgraph, module) {
  namespace python = tickgraph::python;
  // A running graph's listeners hold Python objects to the end.
  nanobind::set_leak_warnings(false);
  module.def("raise_by", [](nanobind::object make_error) {
    nanobind::register_exception_translator(python::translate, make_error.release().ptr());
  });
  python::bind_data(module);
  python::bind_tables(module);
  python::bind_graphs(module);
  python::bind_runtime(module);
}
