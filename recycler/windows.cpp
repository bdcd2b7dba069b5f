#include "recycler/windows.hpp"

#include <algorithm>

namespace tickgraph {

Windows::Windows(const Settings& settings)
    : shortest_(std::chrono::milliseconds(settings.window_millis)),
      longest_(std::chrono::milliseconds(settings.maximum_window_millis)),
      margin_(settings.window_margin) {}

std::optional<Duration> Windows::cycle_started(std::int64_t graph, Duration period, Duration now) {
  const auto [entry, is_new] = graphs_.try_emplace(graph, Cadence{now, period});
  if (!is_new) {
    entry->second = {now, now - entry->second.last_start};
  }
  window_start_ = window_start_.value_or(now);
  // The first test spares most cycles a look at every graph.
  if (now - *window_start_ < shortest_ || now - *window_start_ < length()) {
    return std::nullopt;
  }
  window_start_ = now;
  return length();
}

void Windows::restart() {
  graphs_.clear();
  window_start_.reset();
}

Duration Windows::length() const {
  Duration slowest{};
  for (const auto& [graph, cadence] : graphs_) {
    slowest = std::max(slowest, cadence.interval);
  }
  const auto wanted = margin_ * slowest;
  return wanted >= longest_ ? longest_ : std::max(shortest_, std::chrono::round<Duration>(wanted));
}

} // namespace tickgraph
