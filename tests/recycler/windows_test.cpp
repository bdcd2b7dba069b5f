#include "recycler/windows.hpp"

#include <doctest/doctest.h>

namespace tickgraph {
namespace {

using namespace std::chrono_literals;
using Millis = std::vector<std::int64_t>;

/// The times at which windows end, while graph n starts a cycle at each multiple of `periods[n]`.
Millis window_ends(Windows& windows, const std::vector<Duration>& periods, Duration from,
                   Duration to) {
  Millis ends;
  for (Duration now = from; now <= to; now += 10ms) {
    for (std::size_t graph = 0; graph < periods.size(); ++graph) {
      if (now % periods[graph] == 0ms &&
          windows.cycle_started(static_cast<std::int64_t>(graph), periods[graph], now)) {
        ends.push_back(now / 1ms);
      }
    }
  }
  return ends;
}

} // namespace

TEST_CASE("a fast graph alone gets the shortest window") {
  Windows windows(Settings{});
  CHECK(window_ends(windows, {10ms}, 0s, 3s) == Millis{1000, 2000, 3000});
}

TEST_CASE("a 5 s graph stretches the window of a 10 ms one, until it stops") {
  Windows windows(Settings{});
  CHECK(window_ends(windows, {10ms, 5s}, 0s, 16s) == Millis{7500, 15'000});
  windows.graph_stopped(1);
  CHECK(window_ends(windows, {10ms}, 16'010ms, 18'010ms) == Millis{16'010, 17'010, 18'010});
}

TEST_CASE("a window ends only at a cycle start, and is no longer than the maximum") {
  Windows slow(Settings{});
  CHECK(window_ends(slow, {5s}, 0s, 21s) == Millis{10'000, 20'000});
  Windows capped(Settings{.maximum_window_millis = 3000, .window_margin = 4});
  CHECK(window_ends(capped, {10ms, 1s}, 0s, 7s) == Millis{3000, 6000});
}

TEST_CASE("the interval is the one measured, not the one configured") {
  Windows windows(Settings{});
  CHECK_FALSE(windows.cycle_started(0, 10ms, 0s));
  CHECK_FALSE(windows.cycle_started(0, 10ms, 2s));
  CHECK(windows.cycle_started(0, 10ms, 4s) == 3s);
}

} // namespace tickgraph
