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

/// Thrown out of the last cycles by a signal.
struct Interrupted : std::exception {};

class Driver {
public:
  Driver(Query& query, const DriveOptions& options, Table any)
      : query_(query), options_(options), any_(std::move(any)), time_(outlook(any_).now) {
    if (options.speed) {
      pace_ = {options.waits_for_first_cycle ? time_ : outlook(any_).next_cycle, started_,
               *options.speed};
      expect_pace(any_, *pace_);
    }
  }

  std::optional<Instant> run() {
    // What was taken from a stream cannot be read again, so it is not left on its way.
    try {
      if (run_to_its_end()) {
        return std::nullopt;
      }
    } catch (const Error&) {
      deliver_rows_read();
      throw;
    }
    deliver_rows_read();
    return time_;
  }

private:
  /// Returns false if a signal came first.
  bool run_to_its_end() {
    const Instant until = options_.until.value_or(Instant::max());
    while (interruption() == 0) {
      const Outlook ahead = outlook(any_);
      const bool is_fed = std::ranges::any_of(
          query_.feeds(), [](const Feed& feed) { return !feed.stream.has_ended(); });
      if (!is_fed && !options_.until && !ahead.has_input && !query_.is_endless()) {
        return drain();
      }
      const Instant paced = pace_ ? pace_->now() : Instant::max();
      const bool is_last = ahead.next_cycle > until || ahead.next_cycle == Instant::max();
      if (is_last && (!is_fed || paced >= until)) {
        return true;
      }
      const Instant due = std::min(ahead.next_cycle, until);
      if (due <= paced) {
        late_ = -time_left(due);
        advance(due);
        feed();
      } else {
        if (is_fed) {
          advance(paced); // So that rows read now go to the first cycle after now.
        }
        wait(feed() ? 0ns : time_left(due));
      }
      report();
    }
    return false;
  }

  bool drain() try {
    is_draining_ = true;
    run_to_end(any_, [this](Instant time) {
      while (options_.paces_the_end && time_left(time) > 0ns && interruption() == 0) {
        wait(time_left(time));
        report();
      }
      if (interruption() != 0) {
        throw Interrupted();
      }
      late_ = -time_left(time);
      report();
      time_ = time;
    });
    return true;
  } catch (const Interrupted&) {
    is_draining_ = false;
    return false;
  }

  void deliver_rows_read() {
    if (!query_.feeds().empty() && !is_draining_) {
      deliver_added_rows(any_);
    }
  }

  /// In real time, until the cycle at `time` is due.
  [[nodiscard]] Duration time_left(Instant time) const {
    return pace_ ? pace_->due(time) - Steady::now() : 0ns;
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
  std::optional<Pace> pace_;
  bool is_draining_ = false;
  Steady::time_point started_ = Steady::now();
  Steady::time_point reported_ = started_;
  Duration late_{};
  Duration nap_ = shortest_nap;
};

} // namespace

std::optional<Instant> drive(Query& query, const DriveOptions& options) {
  return Driver(query, options, node_of(query.tables()[0].result)).run();
}

} // namespace tickgraph
