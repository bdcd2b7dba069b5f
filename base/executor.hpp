#pragma once

#include <cstddef>
#include <functional>

namespace tickgraph {

/// Runs the parts of one job side by side. Callers choose parts by the data and never by the number
/// of threads, which keeps results the same on any machine.
class Executor {
public:
  virtual ~Executor() = default;

  /// Calls `part` with 0 to `count - 1`, also on the calling thread, and returns when all have
  /// ended. If some throw, the lowest one's exception is rethrown.
  virtual void run(std::size_t count, const std::function<void(std::size_t)>& part) = 0;

  /// As `run`, but in order on the calling thread unless the job is `large`.
  template <class Part> void run_if(bool large, std::size_t count, Part&& part) {
    if (large && count > 1) {
      run(count, std::ref(part));
      return;
    }
    for (std::size_t index = 0; index < count; ++index) {
      part(index);
    }
  }
};

} // namespace tickgraph
