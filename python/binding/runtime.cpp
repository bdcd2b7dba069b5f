// The runtime, with its settings, its simulation and the functions that it is lent.

#include "python/binding/binding.hpp"

#include <tickgraph/lend_function.hpp>
#include <tickgraph/outlook.hpp>

namespace tickgraph::python {
namespace {

using Pairs = std::vector<std::pair<std::string, std::string>>;

using HeldFunction = Held<std::shared_ptr<const Function>>;

Settings settings_of(const Pairs& values) {
  Settings settings;
  for (const auto& [name, value] : values) {
    settings.set(name, value);
  }
  settings.validate();
  return settings;
}

/// Runs up to `until`, or to the end of the input, and stops between cycles for Ctrl-C.
void simulate(const HeldRuntime& self, const HeldTable& any_table, std::optional<Nanos> until) {
  const std::optional<Instant> end = instant_of(until);
  while (PyErr_CheckSignals() == 0) {
    const Unlocked released;
    const auto pause_at = std::chrono::steady_clock::now() + std::chrono::milliseconds(50);
    while (std::chrono::steady_clock::now() < pause_at) {
      const Outlook ahead = outlook(any_table);
      if (end ? ahead.next_cycle >= *end : !ahead.has_input) {
        end ? self.runtime->run_until(*end) : self.runtime->run();
        return;
      }
      self.runtime->run_until(ahead.next_cycle);
    }
  }
  throw nb::python_error();
}

/// `evaluate` gets a column for each parameter and the number of rows, and returns a column.
HeldFunction lend(const HeldTable& table, const std::string& name, const Names& parameters,
                  const std::string& result, bool is_pure, nb::object evaluate) {
  Function function{{}, Type::parse(result), is_pure ? Purity::Pure : Purity::Impure, {}};
  function.parameters.reserve(parameters.size());
  for (const std::string& parameter : parameters) {
    function.parameters.push_back(Type::parse(parameter));
  }
  function.evaluate = [callback = Callback(std::move(evaluate))](std::span<const Chunk> arguments,
                                                                 std::size_t rows) {
    std::vector<Column> columns;
    columns.reserve(arguments.size());
    for (const Chunk& argument : arguments) {
      columns.emplace_back("argument", argument.type(), std::vector{argument});
    }
    Chunk results;
    callback.with([&](nb::handle callable) {
      const auto column = nb::cast<Column>(callable(std::move(columns), rows));
      results = Chunk::concat(column.type(), column.chunks());
    });
    return results;
  };
  const Unlocked released;
  const auto shared = std::make_shared<const Function>(std::move(function));
  lend_function(table, name, shared);
  return shared;
}

} // namespace

void bind_runtime(nb::module_& module) {
  using Self = const HeldRuntime&;
  module.def("settings", [](const Pairs& values) {
    Pairs listed;
    for (const Settings::Entry& entry : settings_of(values).list()) {
      listed.emplace_back(entry.name, entry.value);
    }
    return listed;
  });
  const nb::class_<HeldFunction> function(module, "Function");
  module.def("lend_function", lend);
  module.def("end_callbacks", end_callbacks);
  module.def("is_forked", is_forked);
  nb::class_<HeldRuntime> runtime(module, "Runtime");
  runtime
      .def("__init__",
           [](HeldRuntime* self, const Pairs& settings, std::size_t threads, std::uint64_t seed,
              std::size_t memory_limit, std::optional<Nanos> start) {
             new (self) HeldRuntime({std::make_unique<Runtime>(RuntimeOptions{
                 threads, seed, settings_of(settings), memory_limit, instant_of(start)})});
             watch_for_forks();
           })
      .def(
          "graph",
          [](Self self, const std::string& name, Nanos cycle, int clock, std::optional<Nanos> start,
             std::int64_t max_queued_rows, bool cycle_on_input) -> HeldGraph {
            return self.runtime->graph(name, {Duration(cycle), static_cast<Clock>(clock),
                                              instant_of(start), max_queued_rows, cycle_on_input});
          },
          unlocked)
      .def(
          "new_table",
          [](Self self, const Batch& batch) -> HeldTable { return self.runtime->new_table(batch); },
          unlocked)
      .def(
          "empty_table",
          [](Self self, std::int64_t size) -> HeldTable { return self.runtime->empty_table(size); },
          unlocked)
      .def("simulate", simulate)
      .def(
          "trace",
          [](Self self, const std::string& file, std::size_t rotate_bytes, Nanos slower_than) {
            self.runtime->trace({file, {}, rotate_bytes, Duration(slower_than)});
          },
          unlocked);
  bind_files(module, runtime);
}

} // namespace tickgraph::python
