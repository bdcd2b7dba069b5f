#pragma once

#include "tools/trace/summary.hpp"

#include <ostream>
#include <set>

namespace tickgraph::trace {

std::string to_text(const Summary& summary);
/// `with_timelines` adds the series that the page draws.
std::string to_json(const Summary& summary, bool with_timelines);
/// A page that loads nothing.
std::string to_html(const Summary& summary);

/// Streams records in the trace-event format that Perfetto and Chrome read.
class PerfettoWriter {
public:
  PerfettoWriter(std::ostream& out, const Selection& selection, const Tables& tables);

  void add(const Record& record);
  void finish();

private:
  void add_cycle(const Cycle& cycle);
  void add_slice(const std::string& graph, int track, const std::string& name, SteadyTime start,
                 SteadyTime end, const std::string& arguments);
  void begin_event();

  std::ostream& out_;
  const Selection& selection_;
  const Tables& tables_;
  /// Each graph shows as a process, with a track for its cycles and one for each thread.
  std::map<std::string, int> processes_;
  std::set<std::pair<int, int>> tracks_;
  /// Requests that count if their graph's next cycle is selected.
  std::map<std::string, std::deque<Between>> requests_;
  bool has_events_ = false;
};

} // namespace tickgraph::trace
