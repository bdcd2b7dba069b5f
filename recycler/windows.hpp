#pragma once

#include <tickgraph/settings.hpp>
#include <tickgraph/time.hpp>

#include <map>
#include <optional>

namespace tickgraph {

/// Decides when the recyclers' windows end, from the cycle starts of all graphs. Times are offsets
/// on any one clock.
class Windows {
public:
  explicit Windows(const Settings& settings);

  /// Notes a cycle start. If it ends a window, returns the length that the window had to reach.
  /// `period` stands for the graph's interval until it has started a second cycle.
  std::optional<Duration> cycle_started(std::int64_t graph, Duration period, Duration now);
  void graph_stopped(std::int64_t graph) { graphs_.erase(graph); }
  /// Forgets all times, for a change of clock.
  void restart();

private:
  struct Cadence {
    Duration last_start;
    Duration interval;
  };

  [[nodiscard]] Duration length() const;

  Duration shortest_;
  Duration longest_;
  double margin_;
  std::map<std::int64_t, Cadence> graphs_;
  std::optional<Duration> window_start_;
};

} // namespace tickgraph
