#include "operators/source/appender.hpp"
#include "operators/source/sources.hpp"

#include <algorithm>

namespace tickgraph {
namespace {

Instant instant_of(std::int64_t nanos) { return Instant(Duration(nanos)); }

class Replay final : public Appender {
public:
  Replay(const EnvironmentPtr& environment, std::unique_ptr<BatchSource> source,
         std::size_t time_column, bool blink)
      : Appender(environment, source->schema(), blink ? Growth::Blink : Growth::AppendOnly),
        source_(std::move(source)), time_column_(time_column) {
    read_ahead();
  }

  [[nodiscard]] Wake wake() const override {
    Wake wake = Appender::wake();
    if (source_) {
      wake = {std::min(wake.time, instant_of(times_[position_])), true};
    }
    return wake;
  }

private:
  void produce(const Step& step) override {
    const std::int64_t now = step.time.time_since_epoch().count();
    while (!step.is_first_load && source_ && times_[position_] <= now) {
      const auto first = times_.begin() + static_cast<std::ptrdiff_t>(position_);
      const auto due = static_cast<std::size_t>(std::upper_bound(first, times_.end(), now) - first);
      append(due == batch_.size() ? batch_ : batch_.slice(position_, due));
      position_ += due;
      if (position_ == times_.size()) {
        read_ahead();
      }
    }
  }

  /// Leaves a batch with rows to show, or else no source.
  void read_ahead() {
    const std::optional<Batch> next = source_->next();
    batch_ = next.value_or(Batch());
    times_.clear();
    position_ = 0;
    if (!next) {
      source_.reset();
      return;
    }
    for (const Chunk& chunk : batch_.columns()[time_column_].chunks()) {
      const auto cells = chunk.cells<std::int64_t>();
      times_.insert(times_.end(), cells.begin(), cells.end());
    }
  }

  std::unique_ptr<BatchSource> source_;
  std::size_t time_column_;
  Batch batch_;
  Array<std::int64_t> times_;
  std::size_t position_ = 0;
};

} // namespace

OperatorPtr make_replay(const EnvironmentPtr& environment, std::unique_ptr<BatchSource> source,
                        std::size_t time_column, bool blink) {
  return std::make_unique<Replay>(environment, std::move(source), time_column, blink);
}

} // namespace tickgraph
