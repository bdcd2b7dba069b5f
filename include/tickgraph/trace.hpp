#pragma once

#include <tickgraph/time.hpp>

#include <filesystem>
#include <functional>

namespace tickgraph {

/// Where a trace goes, as JSON Lines: to a file, a sink, or both. With neither there is no trace.
struct TraceOptions {
  std::filesystem::path file{};
  /// Gets whole lines, several at a time, on the trace's own thread. It must not wait for a graph.
  std::function<void(std::string_view lines)> sink{};
  /// Once `file` has this many bytes, the trace goes on in "name.1.ext", "name.2.ext" and so on,
  /// each of which can be read alone. 0 never rotates.
  std::size_t rotate_bytes = 0;
  /// Records only the cycles that ended more than this after they were due.
  Duration slower_than{};
};

} // namespace tickgraph
