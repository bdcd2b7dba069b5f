#include "base/json_text.hpp"
#include "tools/trace/formats.hpp"

#include <fmt/core.h>

namespace tickgraph::trace {
namespace {

constexpr int cycle_track = -1;
constexpr std::size_t most_waiting_requests = 1024;

double micros(Duration duration) { return static_cast<double>(duration.count()) / 1e3; }

} // namespace

PerfettoWriter::PerfettoWriter(std::ostream& out, const Selection& selection, const Tables& tables)
    : out_(out), selection_(selection), tables_(tables) {
  out_ << R"({"displayTimeUnit":"ns","traceEvents":[)";
}

void PerfettoWriter::finish() { out_ << "\n]}\n"; }

void PerfettoWriter::add(const Record& record) {
  if (const auto* between = std::get_if<Between>(&record)) {
    std::deque<Between>& waiting = requests_[between->graph];
    waiting.push_back(*between);
    if (waiting.size() > most_waiting_requests) {
      waiting.pop_front();
    }
  } else if (const auto* cycle = std::get_if<Cycle>(&record)) {
    if (selection_.has(*cycle)) {
      add_cycle(*cycle);
    }
    requests_[cycle->graph].clear();
  }
}

void PerfettoWriter::add_cycle(const Cycle& cycle) {
  for (const Between& request : requests_[cycle.graph]) {
    add_slice(cycle.graph, cycle_track,
              request.what + (request.table != 0 ? " " + tables_.name(request.table) : ""),
              request.start, request.end, "");
  }
  add_slice(cycle.graph, cycle_track, overran(cycle) ? "overrun" : "cycle", cycle.start, cycle.end,
            fmt::format(R"("step":{},"time":"{}","late_ns":{},"queued_rows":{})", cycle.step,
                        to_string(cycle.time), cycle.late.count(), cycle.queued_rows));
  for (const Run& run : cycle.runs) {
    add_slice(cycle.graph, run.thread, tables_.name(run.table), run.start, run.end,
              fmt::format(R"("wait_ns":{},"added":{},"removed":{},"modified":{},"bytes":{})",
                          Duration(run.start - run.ready).count(), run.added, run.removed,
                          run.modified, run.bytes));
  }
}

void PerfettoWriter::add_slice(const std::string& graph, int track, const std::string& name,
                               SteadyTime start, SteadyTime end, const std::string& arguments) {
  const auto [entry, is_new_graph] = processes_.try_emplace(graph, processes_.size() + 1);
  const int process = entry->second;
  const std::int64_t thread = std::int64_t{track} + 2;
  const auto label = [&](std::string_view what, const std::string& text) {
    begin_event();
    out_ << fmt::format(R"({{"ph":"M","name":"{}_name","pid":{},"tid":{},"args":{{"name":{}}}}})",
                        what, process, thread, json_string(text));
  };
  if (is_new_graph) {
    label("process", graph);
  }
  if (tracks_.emplace(process, track).second) {
    label("thread", track == cycle_track ? "cycles"
                    : track == 0         ? "host"
                                         : fmt::format("worker {}", track));
  }
  begin_event();
  out_ << fmt::format(R"({{"ph":"X","name":{},"pid":{},"tid":{},"ts":{},"dur":{},"args":{{{}}}}})",
                      json_string(name), process, thread, micros(start.time_since_epoch()),
                      micros(end - start), arguments);
}

void PerfettoWriter::begin_event() { out_ << (std::exchange(has_events_, true) ? ",\n" : "\n"); }

} // namespace tickgraph::trace
