#include "runtime/simulation.hpp"

#include "actors/actor.hpp"
#include "actors/messages.hpp"
#include "base/errors.hpp"
#include "runtime/engine.hpp"

#include <tickgraph/outlook.hpp>

#include <algorithm>
#include <ranges>

namespace tickgraph {
namespace {

constexpr int most_rounds = 10'000;
/// A round lasts as long as the slowest mirror takes, so a fast loop needs a bound on cycles too.
constexpr std::int64_t most_extra_cycles = 1'000'000;

void tell(const Graph& graph, GraphMessage message) {
  send(*graph.mailbox, std::move(message), nullptr);
}

bool has_input(const std::shared_ptr<Graph>& graph) {
  return !graph->input.empty() || graph->status().wake.has_finite_input;
}

/// The earliest time at which it has work.
Instant wake_of(const Graph& graph, bool timers_run) {
  const Graph::Status status = graph.status();
  Instant wake = timers_run ? status.wake.time : Wake::never;
  if (!graph.input.empty() || status.wake_without_timers == Wake::next_cycle) {
    wake = Wake::next_cycle;
  }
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

Instant Simulation::now() const {
  if (started_ || start_) {
    return floor_;
  }
  Instant earliest = Wake::never;
  for (const auto& graph : simulated_graphs()) {
    earliest = std::min(earliest, graph->status().first_finite_wake);
  }
  return earliest != Wake::never ? earliest : Instant();
}

template <class Run> void Simulation::with_clock(std::string_view what, Run run) {
  WorkerPool::check_may_wait(what);
  const std::scoped_lock lock(turn_);
  const Graphs graphs = simulated_graphs();
  floor_ = now();
  started_ = true;
  run(graphs);
}

Instant Simulation::next_cycle(const Graph& graph, Instant wanted) const {
  return first_cycle_from(graph, std::max(wanted, floor_.load()));
}

bool Simulation::run_next(const Graphs& graphs, Instant limit, const BeforeCycle& before_cycle) {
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
  if (before_cycle) {
    before_cycle(first_time);
  }
  ++cycles_;
  floor_ = first_time;
  first->step(first_time);
  return true;
}

void Simulation::run_through(const Graphs& graphs, Instant limit, const BeforeCycle& before_cycle) {
  while (run_next(graphs, limit, before_cycle)) {
  }
  floor_ = std::max(floor_.load(), add_capped(limit, Duration(1)));
}

void Simulation::run_until(Instant time) {
  with_clock("run_until", [&](const Graphs& graphs) { run_through(graphs, time); });
}

template <class Work> void Simulation::halted(const Graphs& graphs, Work work) {
  const auto halt_at = [&](Instant time) {
    *halt_ = time;
    for (const auto& graph : graphs) {
      tell(*graph, message::Halt{time});
    }
  };
  halt_at(floor_.load() - Duration(1));
  try {
    work();
  } catch (...) {
    halt_at(Wake::never);
    throw;
  }
  halt_at(Wake::never);
}

void Simulation::run(const BeforeCycle& before_cycle) {
  with_clock("run", [&](const Graphs& graphs) {
    bool ran = false;
    while (std::ranges::any_of(graphs, has_input) && run_next(graphs, Wake::never, before_cycle)) {
      ran = true;
    }
    if (ran) {
      run_through(graphs, floor_, before_cycle);
    }
    halted(graphs, [&] { drain(graphs, before_cycle); });
  });
}

void Simulation::deliver_added_rows() {
  with_clock("delivering rows", [&](const Graphs& graphs) {
    halted(graphs, [&] {
      for (const auto& graph : graphs) {
        if (!graph->input.empty()) {
          run_through(graphs, next_cycle(*graph, Wake::next_cycle));
        }
      }
      Receivers receivers;
      for (int round = 0;
           std::cmp_less_equal(round, receivers.size()) && run_round(graphs, round, receivers);) {
        ++round;
      }
    });
  });
}

bool Simulation::run_round(const Graphs& graphs, int round, Receivers& receivers,
                           const BeforeCycle& before_cycle) {
  std::optional<Instant> end;
  for (const auto& graph : graphs) {
    for (const auto& [inbox, due] : graph->expected()) {
      if (const Instant time = next_cycle(*graph, due.last);
          !graph->is_stopped() && time != Wake::never) {
        end = std::max(end.value_or(time), time);
        receivers[inbox->id] = {round,
                                fmt::format("{} in graph '{}'", inbox->label(), graph->name)};
      }
    }
  }
  if (end) {
    run_through(graphs, *end, before_cycle);
  }
  return end.has_value();
}

void Simulation::drain(const Graphs& graphs, const BeforeCycle& before_cycle) {
  const std::int64_t most_cycles = 2 * cycles_ + most_extra_cycles;
  Receivers receivers;
  int rounds = 0;
  // Changes pass a mirror in each round, so only a loop takes more rounds than it has mirrors.
  while (std::cmp_less_equal(rounds, receivers.size()) ||
         (rounds < most_rounds && cycles_ < most_cycles)) {
    if (!run_round(graphs, rounds++, receivers, before_cycle)) {
      return;
    }
  }
  std::string names;
  for (const auto& [last_round, name] : std::views::values(receivers)) {
    if (std::cmp_less_equal(rounds - last_round, receivers.size())) {
      names += (names.empty() ? "" : ", ") + name;
    }
  }
  fail(ErrorKind::Evaluation,
       "the input has ended, but after {} rounds changes still go round the loop through {}; let "
       "the loop come to rest, or say when to stop",
       rounds, names);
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

void Simulation::expect_pace(const Pace& pace) {
  for (const auto& graph : simulated_graphs()) {
    tell(*graph, pace);
  }
}

void Simulation::prepare_load(const Graph& graph) const {
  if (graph.options.clock != Clock::Simulated) {
    return;
  }
  if (const Graph::Status status = graph.status(); status.step == 0 && status.time != now()) {
    tell(graph, message::ClockStart{now()});
  }
}

Instant Simulation::time_for_static_tables() {
  return start_ || !simulated_graphs().empty() ? now() : Instant(std::chrono::system_clock::now());
}

void expect_pace(const Table& table, const Pace& pace) {
  table.handle()->engine->simulation().expect_pace(pace);
}

void run_to_end(const Table& table, const std::function<void(Instant)>& before_cycle) {
  table.handle()->engine->simulation().run(before_cycle);
}

void deliver_added_rows(const Table& table) {
  table.handle()->engine->simulation().deliver_added_rows();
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
