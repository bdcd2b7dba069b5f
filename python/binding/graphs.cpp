// Graphs and their sources.

#include "python/binding/binding.hpp"

#include <tickgraph/rows_source.hpp>

namespace tickgraph::python {
namespace {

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

} // namespace

void bind_graphs(nb::module_& module) {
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

} // namespace tickgraph::python
