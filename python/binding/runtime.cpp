// The runtime, its graphs, their sources, and files. Times cross as nanoseconds.

#include "python/binding/binding.hpp"

#include <tickgraph/connectors.hpp>
#include <tickgraph/lend_function.hpp>
#include <tickgraph/outlook.hpp>
#include <tickgraph/rows_source.hpp>

#include <array>

namespace tickgraph::python {
namespace {

using Nanos = std::int64_t;
using Pairs = std::vector<std::pair<std::string, std::string>>;

struct OwnedRuntime {
  std::unique_ptr<Runtime> runtime;
};
using HeldRuntime = Held<OwnedRuntime>;
using HeldFunction = Held<std::shared_ptr<const Function>>;
using HeldGraph = Held<UpdateGraph>;

std::optional<Instant> instant_of(std::optional<Nanos> time) {
  return time ? std::optional(Instant(Duration(*time))) : std::nullopt;
}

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

HeldTable read_text(const HeldRuntime& self, const std::string& path, const Fields& types,
                    std::optional<bool> header, std::optional<std::int64_t> skip_rows,
                    std::optional<char> delimiter, const std::string& time_zone,
                    std::optional<bool> day_first, std::optional<char> decimal,
                    std::optional<bool> skip_totals, const std::string& encoding,
                    std::optional<Names> null_values) {
  CsvOptions options{delimiter, skip_rows, header,   skip_totals,           decimal,
                     day_first, time_zone, encoding, std::move(null_values)};
  for (const Field& field : schema_of(types)) {
    options.types.emplace(field.name, field.type);
  }
  return read_csv(*self.runtime, path, options);
}

void bind_owner(nb::module_& module) {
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
  nb::class_<HeldRuntime>(module, "Runtime")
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
      .def("read_csv", read_text, unlocked)
      .def(
          "read_parquet",
          [](Self self, const std::string& path) -> HeldTable {
            return read_parquet(*self.runtime, path);
          },
          unlocked)
      .def("simulate", simulate)
      .def(
          "trace",
          [](Self self, const std::string& file, std::size_t rotate_bytes, Nanos slower_than) {
            self.runtime->trace({file, {}, rotate_bytes, Duration(slower_than)});
          },
          unlocked);
  module.def(
      "write_csv", [](const Batch& batch, const std::string& path) { write_csv(batch, path); },
      unlocked);
  module.def(
      "write_parquet",
      [](const Batch& batch, const std::string& path) { write_parquet(batch, path); }, unlocked);
}

/// Waits only if the graph's queue is full.
void queue(Transaction writes) {
  if (const Unlocked released; writes.try_commit()) {
    return;
  }
  wait_for([writes = std::move(writes)]() mutable { writes.commit(); });
}

template <class Kind> auto bind_writer(nb::module_& module, const char* name) {
  return nb::class_<Held<Kind>>(module, name)
      .def("table", [](const Held<Kind>& self) -> HeldTable { return self.table(); })
      .def("add",
           [](const Held<Kind>& self, const Batch& rows) { queue(Transaction().add(self, rows)); })
      .def("fail", &Writer::fail, unlocked);
}

void bind_graph(nb::module_& module) {
  using Self = const HeldGraph&;
  bind_writer<Publisher>(module, "Publisher");
  bind_writer<InputTable>(module, "InputTable")
      .def("remove", [](const Held<InputTable>& self, const Batch& keys) {
        queue(Transaction().remove(self, keys));
      });
  nb::class_<Held<Feedback>>(module, "Feedback")
      .def("table", [](const Held<Feedback>& self) -> HeldTable { return self.table(); })
      .def(
          "bind", [](const Held<Feedback>& self, const HeldTable& source) { self.bind(source); },
          unlocked);

  nb::class_<HeldGraph>(module, "Graph")
      .def("step", &UpdateGraph::step, unlocked)
      .def("flush", &UpdateGraph::flush, unlocked)
      .def("await_flush",
           [](Self self) { wait_for(std::bind_front(&UpdateGraph::flush, UpdateGraph(self))); })
      .def("stop",
           [](Self self) { wait_for(std::bind_front(&UpdateGraph::stop, UpdateGraph(self))); })
      .def(
          "now", [](Self self) { return self.now().time_since_epoch().count(); }, unlocked)
      .def(
          "stats",
          [](Self self) {
            const GraphStats stats = self.stats();
            return std::vector<std::int64_t>{
                stats.cycles,        stats.median.count(), stats.p99.count(), stats.longest.count(),
                stats.total.count(), stats.overruns,       stats.queued_rows};
          },
          unlocked)
      .def(
          "publisher",
          [](Self self, const Fields& fields) -> Held<Publisher> {
            return self.publisher(schema_of(fields));
          },
          unlocked)
      .def(
          "input_table",
          [](Self self, const Fields& fields, const Names& keys) -> Held<InputTable> {
            return self.input_table(schema_of(fields), keys);
          },
          unlocked)
      .def(
          "time_table",
          [](Self self, Nanos period, std::optional<Nanos> start, bool blink) -> HeldTable {
            return self.time_table(Duration(period), instant_of(start), blink);
          },
          unlocked)
      .def(
          "replay",
          [](Self self, const Rows& rows, const std::string& time, const std::string& unit,
             bool blink, bool sort) -> HeldTable {
            return self.replay(std::make_unique<RowsSource>("the replayed table", rows),
                               {time, unit, blink, sort});
          },
          unlocked)
      .def(
          "mirror",
          [](Self self, const HeldTable& table, Nanos delay) -> HeldTable {
            return self.mirror(table, {Duration(delay)});
          },
          unlocked)
      .def(
          "feedback",
          [](Self self, const Fields& fields, bool blink, Nanos delay) -> Held<Feedback> {
            return self.feedback(schema_of(fields), blink, {Duration(delay)});
          },
          unlocked);
}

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

void bind_runtime(nb::module_& module) {
  module.def("raise_by", [](nb::object make_error) {
    nb::register_exception_translator(translate, make_error.release().ptr());
  });
  bind_graph(module);
  bind_owner(module);
}

} // namespace tickgraph::python

NB_MODULE(_tickgraph, module) {
  namespace python = tickgraph::python;
  // A running graph's listeners hold Python objects to the end.
  nanobind::set_leak_warnings(false);
  python::bind_data(module);
  python::bind_tables(module);
  python::bind_runtime(module);
}
