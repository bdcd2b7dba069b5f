#include "tools/command/driver.hpp"

#include "tools/command/interrupt.hpp"

#include <tickgraph/outlook.hpp>

#include <algorithm>
#include <thread>

namespace tickgraph {
namespace {

using namespace std::chrono_literals;
using Steady = std::chrono::steady_clock;

constexpr Duration progress_period = 200ms;
constexpr Duration shortest_nap = 100us;
constexpr Duration longest_nap = 10ms;
/// A stream is left unread while its graph has this many rows waiting.
constexpr std::int64_t most_queued_rows = std::int64_t{1} << 20;

class Driver {
public:
  Driver(Query& query, const DriveOptions& options, Table any)
      : query_(query), options_(options), any_(std::move(any)), time_(outlook(any_).now),
        origin_(options.waits_for_first_cycle ? time_ : outlook(any_).next_cycle) {}

  std::optional<Instant> run() {
    const Instant until = options_.until.value_or(Instant::max());
    while (interruption() == 0) {
      const Outlook ahead = outlook(any_);
      const bool is_fed = std::ranges::any_of(
          query_.feeds(), [](const Feed& feed) { return !feed.stream.has_ended(); });
      if (!is_fed && !options_.until && !ahead.has_input && !query_.is_endless()) {
        query_.runtime().run();
        return std::nullopt;
      }
      const Instant paced = paced_time();
      const bool is_last = ahead.next_cycle > until || ahead.next_cycle == Instant::max();
      if (is_last && (!is_fed || paced >= until)) {
        return std::nullopt;
      }
      const Instant due = std::min(ahead.next_cycle, until);
      if (due <= paced) {
        late_ = options_.speed ? real(paced - due) : 0ns;
        advance(due);
        feed();
      } else {
        if (is_fed) {
          advance(paced); // So that rows read now go to the first cycle after now.
        }
        wait(feed() ? 0ns : due == Instant::max() ? longest_nap : real(due - paced));
      }
      report();
    }
    // What was taken from a stream cannot be read again, so it gets its cycle.
    for (const Feed& feed : query_.feeds()) {
      feed.graph.flush();
    }
    return time_;
  }

private:
  /// Saturates, since a speed may be extreme.
  static Duration scaled(Duration span, double factor) {
    return Duration(
        static_cast<std::int64_t>(std::min(static_cast<double>(span.count()) * factor, 9e18)));
  }

  [[nodiscard]] Duration real(Duration span) const {
    return scaled(span, 1 / options_.speed.value_or(1));
  }

  /// How far the clock may go by now.
  [[nodiscard]] Instant paced_time() const {
    if (!options_.speed) {
      return Instant::max();
    }
    const Duration room = Instant::max() - std::max(origin_, Instant());
    return origin_ + std::min(room, scaled(Steady::now() - started_, *options_.speed));
  }

  void advance(Instant time) {
    query_.runtime().run_until(time);
    time_ = time;
  }

  /// Returns whether any bytes had arrived.
  bool feed() {
    bool has_read = false;
    for (Feed& feed : query_.feeds()) {
      if (feed.graph.stats().queued_rows >= most_queued_rows) {
        continue;
      }
      if (const std::optional<Batch> rows = feed.stream.poll()) {
        has_read = true;
        if (rows->size() > 0) {
          feed.writer.add(*rows);
        }
      }
    }
    return has_read;
  }

  /// In naps that grow while nothing happens, after each of which streams and signals are seen to.
  void wait(Duration most) {
    std::this_thread::sleep_for(std::min(most, nap_));
    nap_ = most > 0ns ? std::min(2 * nap_, longest_nap) : shortest_nap;
  }

  void report() {
    if (const Steady::time_point now = Steady::now(); now - reported_ >= progress_period) {
      options_.on_progress({time_, late_, now - started_});
      reported_ = Steady::now();
    }
  }

  Query& query_;
  const DriveOptions& options_;
  Table any_;
  Instant time_;
  /// What the paced clock showed at `started_`.
  Instant origin_;
  Steady::time_point started_ = Steady::now();
  Steady::time_point reported_ = started_;
  Duration late_{};
  Duration nap_ = shortest_nap;
};

} // namespace

std::optional<Instant> drive(Query& query, const DriveOptions& options) {
  if (query.tables().empty()) {
    return std::nullopt;
  }
  return Driver(query, options, node_of(query.tables()[0].result)).run();
}

} // namespace tickgraph
