#pragma once

#include "actors/actor.hpp"
#include "actors/cycle.hpp"
#include "base/tracer.hpp"

#include <deque>

namespace tickgraph {

/// Owns a graph's topology and clock. It is either running a cycle, or idle and taking requests;
/// those that arrive during a cycle wait for its end.
class GraphActor final : public Actor<GraphMessage> {
public:
  explicit GraphActor(std::shared_ptr<Graph> graph);

  /// Spawns the graph's actor and sets its mailbox.
  static void start(const std::shared_ptr<Graph>& graph);

  void receive(GraphMessage& message) noexcept override;

private:
  void handle(message::Stepped& answer) { cycle_.on_stepped(answer); }
  void handle(const message::Ended& /*ended*/) { cycle_.on_ended(); }
  void handle(const message::Create& create);
  void handle(const message::Inspect& inspect);
  void handle(const message::Retire& retire);
  void handle(const message::RunCycle& run);
  void handle(const message::Flush& flush);
  void handle(const message::Tick& tick);
  void handle(const message::InputArrived& arrived);
  void handle(const message::ClockStart& start);
  void handle(const message::Halt& halt) { halt_ = halt.time; }
  void handle(const Pace& pace) { pace_ = pace; }
  void handle(const message::Stop& stop);

  void add_node(const message::Create& create);
  void unlink(Vertex& vertex, const Reply& reply);
  void begin_cycle(Instant time, std::optional<SteadyTime> due = {});
  void end_cycle();
  void publish_status();

  [[nodiscard]] bool on_wall_clock() const { return graph_->options.clock == Clock::Wall; }
  [[nodiscard]] IfBehind if_behind() const;
  /// Does `work`, and traces it.
  template <class Work> void between_cycles(std::string_view what, TableId table, Work work);
  void set_timer();
  void watch_next_tick() const;
  void tell_coordinator(CoordinatorMessage message) const;

  std::shared_ptr<Graph> graph_;
  Topology topology_;
  Cycle cycle_;
  std::deque<GraphMessage> deferred_;

  bool in_cycle_ = false;
  Instant time_{};
  SteadyTime cycle_start_{};
  Duration late_{};
  Instant halt_ = Wake::never;
  std::optional<Pace> pace_;
  /// Those who wait for the cycle in progress, and for the next.
  std::vector<Reply> waiting_;
  std::vector<Reply> waiting_for_next_;

  bool is_ticking_ = false;
  /// When the wall clock's timer fires, if it is set.
  std::optional<SteadyTime> timer_;
  Instant timer_time_ = Instant::min();
};

} // namespace tickgraph
