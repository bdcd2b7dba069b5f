#include "runtime/simulation.hpp"

#include <algorithm>

namespace tickgraph {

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
  const Graph::Status status = graph.status();
  const Instant after_last =
      status.step > 0 ? add_capped(status.time, Duration(1)) : Instant::min();
  return round_up(std::max({wanted, floor_.load(), after_last}), graph.options.cycle);
}

bool Simulation::run_next(const Graphs& graphs, Instant limit) {
  Graph* first = nullptr;
  Instant first_time = Wake::never;
  for (const auto& graph : graphs) {
    const Instant wake = graph->input.empty() ? graph->status().wake.time : Wake::next_cycle;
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
    const auto has_input = [](const auto& graph) {
      return !graph->input.empty() || graph->status().wake.has_finite_input;
    };
    bool ran = false;
    while (std::ranges::any_of(graphs, has_input) && run_next(graphs, Wake::never)) {
      ran = true;
    }
    if (ran) {
      run_through(graphs, floor_);
    }
  });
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

} // namespace tickgraph
