#include "base/errors.hpp"
#include "base/instants.hpp"
#include "operators/source/appender.hpp"
#include "operators/source/sources.hpp"

#include <algorithm>
#include <cmath>

namespace tickgraph {
namespace {

class TimeTable final : public Appender {
public:
  TimeTable(const EnvironmentPtr& environment, Timer timer)
      : Appender(environment, {{"Timestamp", Type::Instant}},
                 timer.blink ? Growth::Blink : Growth::AppendOnly),
        timer_(std::move(timer)), next_(timer_.start) {}

  [[nodiscard]] Wake wake() const override {
    const Instant blink = Appender::wake().time;
    const Instant own = has_ended() ? Wake::never : next_.value_or(Wake::next_cycle);
    const bool is_finite = timer_.rows.has_value();
    return {std::min(blink, own), is_finite && !has_ended(), !is_finite && blink == Wake::never};
  }

private:
  [[nodiscard]] bool has_ended() const { return count_ == timer_.rows || next_ == Wake::never; }

  [[nodiscard]] Duration gap() const {
    if (!timer_.poisson_seed) {
      return timer_.period;
    }
    const std::uint64_t bits = mix_bits(*timer_.poisson_seed + static_cast<std::uint64_t>(count_));
    const double uniform = static_cast<double>((bits >> 11) + 1) * 0x1p-53;
    return Duration(std::llround(
        std::min(-std::log(uniform) * static_cast<double>(timer_.period.count()), 0x1p62)));
  }

  void produce(const Step& step) override {
    // Before its first cycle, a simulation may yet learn that it starts earlier.
    const bool is_before_simulation = timer_.halt && step.number == 0;
    if (step.is_first_load &&
        (!next_ || table()->growth == Growth::Blink || is_before_simulation)) {
      return;
    }
    const Instant now = timer_.halt ? std::min(step.time, timer_.halt->load()) : step.time;
    Instant next = next_.value_or(round_down(step.time, timer_.period));
    const auto is_due = [&] { return next <= now && next != Wake::never && count_ != timer_.rows; };
    std::vector<Instant> times;
    while (is_due()) {
      times.clear();
      for (; is_due() && times.size() < block_rows; next = add_capped(next, gap())) {
        times.push_back(next);
        ++count_;
      }
      append(Batch({Column("Timestamp", times)}));
    }
    next_ = next;
  }

  Timer timer_;
  std::optional<Instant> next_;
  std::int64_t count_ = 0;
};

} // namespace

OperatorPtr make_time_table(const EnvironmentPtr& environment, Timer timer) {
  if (timer.period <= Duration::zero()) {
    fail(ErrorKind::InvalidArgument, "the period is {} but must be positive",
         to_string(timer.period));
  }
  return std::make_unique<TimeTable>(environment, std::move(timer));
}

} // namespace tickgraph
