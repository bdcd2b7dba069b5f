#include "runtime/simulation.hpp"

#include "base/errors.hpp"
#include "runtime/engine.hpp"

#include <tickgraph/outlook.hpp>

#include <algorithm>

namespace tickgraph {
namespace {

constexpr int most_rounds = 10'000;

bool has_input(const std::shared_ptr<Graph>& graph) {
  return !graph->input.empty() || graph->status().wake.has_finite_input;
}

/// The earliest time at which it has work.
Instant wake_of(const Graph& graph, bool timers_run) {
  const Graph::Status status = graph.status();
  Instant wake = !graph.input.empty() ? Wake::next_cycle
                 : timers_run         ? status.wake.time
                                      : status.wake_without_timers;
  for (const Graph::Expected& expected : graph.expected()) {
    wake = std::min(wake, expected.due.first);
  }
  return wake;
}

Instant first_cycle_from(const Graph& graph, Instant earliest) {
  const Graph::Status status = graph.status();
  const Instant after_last =
      status.step > 0 ? add_capped(status.time, Duration(1)) : Instant::min();
  return round_up(std::max(earliest, after_last), graph.options.cycle);
}

} // namespace

Simulation::Graphs Simulation::simulated_graphs() const {
  Graphs graphs = system_.graphs();
  std::erase_if(graphs, [](const auto& graph) { return graph->options.clock != Clock::Simulated; });
  return graphs;
}

Instant Simulation::now(const Graphs& graphs) const {
  if (started_ || start_) {
    return floor_;
  }
  Instant earliest = Wake::never;
  for (const auto& graph : graphs) {
    earliest = std::min(earliest, graph->status().first_finite_wake);
  }
  return earliest != Wake::never ? earliest : Instant();
}

template <class Run> void Simulation::with_clock(std::string_view what, Run run) {
  WorkerPool::check_may_wait(what);
  const std::scoped_lock lock(turn_);
  const Graphs graphs = simulated_graphs();
  floor_ = now(graphs);
  started_ = true;
  run(graphs);
}

Instant Simulation::next_cycle(const Graph& graph, Instant wanted) const {
  return first_cycle_from(graph, std::max(wanted, floor_.load()));
}

bool Simulation::run_next(const Graphs& graphs, Instant limit) {
  Graph* first = nullptr;
  Instant first_time = Wake::never;
  for (const auto& graph : graphs) {
    const Instant wake = wake_of(*graph, halt_->load() == Wake::never);
    if (const Instant time = next_cycle(*graph, wake); time < first_time && !graph->is_stopped()) {
      first = graph.get();
      first_time = time;
    }
  }
  if (first == nullptr || first_time > limit) {
    return false;
  }
  floor_ = first_time;
  first->step(first_time);
  return true;
}

void Simulation::run_through(const Graphs& graphs, Instant limit) {
  while (run_next(graphs, limit)) {
  }
  floor_ = std::max(floor_.load(), add_capped(limit, Duration(1)));
}

void Simulation::run_until(Instant time) {
  with_clock("run_until", [&](const Graphs& graphs) { run_through(graphs, time); });
}

void Simulation::run() {
  with_clock("run", [&](const Graphs& graphs) {
    bool ran = false;
    while (std::ranges::any_of(graphs, has_input) && run_next(graphs, Wake::never)) {
      ran = true;
    }
    if (ran) {
      run_through(graphs, floor_);
    }
    *halt_ = floor_.load() - Duration(1);
    try {
      drain(graphs);
    } catch (...) {
      *halt_ = Wake::never;
      throw;
    }
    *halt_ = Wake::never;
  });
}

/// A round makes all the deliveries that were on their way when it began.
void Simulation::drain(const Graphs& graphs) {
  std::map<TableId, std::string> loop;
  for (int round = 0; round < most_rounds; ++round) {
    std::optional<Instant> end;
    for (const auto& graph : graphs) {
      for (const auto& [inbox, due] : graph->expected()) {
        if (const Instant time = next_cycle(*graph, due.last);
            !graph->is_stopped() && time != Wake::never) {
          end = std::max(end.value_or(time), time);
          if (round >= most_rounds - 100) {
            loop[inbox->id] = fmt::format("{} in graph '{}'", inbox->label(), graph->name);
          }
        }
      }
    }
    if (!end) {
      return;
    }
    run_through(graphs, *end);
  }
  std::string names;
  for (const auto& [id, name] : loop) {
    names += (names.empty() ? "" : ", ") + name;
  }
  fail(ErrorKind::Evaluation,
       "the input has ended, but after {} rounds changes still go round the loop through {}; let "
       "the loop come to rest, or say when to stop",
       most_rounds, names);
}

void Simulation::step(Graph& graph) {
  with_clock("step", [&](const Graphs& graphs) {
    const Instant time = next_cycle(graph, Wake::next_cycle);
    const std::int64_t step = graph.status().step;
    while (run_next(graphs, time)) {
    }
    if (graph.status().step == step) {
      floor_ = time;
      graph.step(time);
    }
    run_through(graphs, time);
  });
}

Instant Simulation::time_for_static_tables() {
  const Graphs graphs = simulated_graphs();
  return start_ || !graphs.empty() ? now(graphs) : Instant(std::chrono::system_clock::now());
}

Outlook outlook(const Table& table) {
  Engine& engine = *table.handle()->engine;
  Outlook ahead{engine.simulation().time_for_static_tables(), Wake::never, false};
  for (const auto& graph : engine.system().graphs()) {
    if (graph->options.clock == Clock::Simulated && !graph->is_stopped()) {
      const Instant earliest = std::max(wake_of(*graph, true), ahead.now);
      ahead.next_cycle = std::min(ahead.next_cycle, first_cycle_from(*graph, earliest));
      ahead.has_input = ahead.has_input || has_input(graph);
    }
  }
  return ahead;
}

} // namespace tickgraph
