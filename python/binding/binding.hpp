#pragma once

#include "python/binding/threads.hpp"

#include <tickgraph/tickgraph.hpp>

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

namespace tickgraph::python {

struct OwnedRuntime {
  std::unique_ptr<Runtime> runtime;
};
using HeldRuntime = Held<OwnedRuntime>;
using HeldGraph = Held<UpdateGraph>;
using HeldTable = Held<Table>;
using HeldListener = Held<Listener>;
using HeldPartitions = Held<PartitionedTable>;
using HeldHierarchy = Held<HierarchicalTable>;

/// Times and durations cross as nanoseconds.
using Nanos = std::int64_t;

inline std::optional<Instant> instant_of(std::optional<Nanos> time) {
  return time ? std::optional(Instant(Duration(*time))) : std::nullopt;
}

/// Columns by name and the name of their type.
using Fields = std::vector<std::pair<std::string, std::string>>;
using Names = std::vector<std::string>;

Fields fields_of(const Schema& schema);
Schema schema_of(const Fields& fields);
/// From None, a bool, a number, a string or a `Value`.
Value value_of(nb::handle object);
Params params_of(const nb::dict& values);
/// From a table of any kind, or a listener.
Referent referent_of(nb::handle object);

void bind_data(nb::module_& module);
void bind_arrow(nb::module_& module, nb::class_<Batch>& batch);
void bind_tables(nb::module_& module);
void bind_listeners(nb::module_& module, nb::class_<HeldTable>& table_class);
void bind_scopes(nb::module_& module);
void bind_graphs(nb::module_& module);
void bind_runtime(nb::module_& module);
void bind_files(nb::module_& module, nb::class_<HeldRuntime>& runtime);

} // namespace tickgraph::python
