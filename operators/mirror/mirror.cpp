#include "operators/mirror/mirror.hpp"

#include "operators/source/appender.hpp"

namespace tickgraph {
namespace {

class Outbox final : public Operator {
public:
  Outbox(const EnvironmentPtr& environment, TablePtr table, std::shared_ptr<Channel> channel,
         OutboxTiming timing)
      : Operator(environment), sent_(std::move(table)), channel_(std::move(channel)),
        timing_(std::move(timing)) {
    define({{}, {}, nullptr, sent_->is_ticking() ? Growth::Any : Growth::Static});
  }

  Outbox(const Outbox&) = delete;
  Outbox& operator=(const Outbox&) = delete;

  ~Outbox() override {
    if (const std::optional<Error> reason =
            sent_->is_ticking() && has_loaded_ ? timing_.reason_to_end() : std::nullopt) {
      on_failure(*reason);
    }
  }

  void on_failure(const Error& error) noexcept override {
    channel_->fail(error, timing_.receivers_time());
  }

private:
  Delta step(const Step& step) override {
    const Delta& delta = *step.parents[0];
    const Growth growth = sent_->growth;
    Parcel parcel = Parcel::of(*sent_, delta);
    if (step.is_first_load && timing_.starts_receiver) {
      channel_->first_rows = std::move(parcel);
    } else if (growth == Growth::Blink ? !delta.added.empty() : !delta.empty()) {
      channel_->send(std::move(parcel), rows_before_, growth, timing_.receivers_time());
    }
    if (growth == Growth::Any || growth == Growth::AddOnly) {
      rows_before_ = sent_->rows();
    }
    has_loaded_ = true;
    return {};
  }

  TablePtr sent_;
  std::shared_ptr<Channel> channel_;
  OutboxTiming timing_;
  RowSet rows_before_;
  bool has_loaded_ = false;
};

class Inbox final : public Operator {
public:
  Inbox(const EnvironmentPtr& environment, const Schema& schema, Growth growth, bool has_dense_keys,
        std::shared_ptr<Channel> channel)
      : Operator(environment), channel_(std::move(channel)) {
    const bool is_dense = has_dense_keys && growth != Growth::Blink;
    define({schema, add_columns(schema, is_dense), nullptr, growth, is_dense});
  }

  Inbox(const Inbox&) = delete;
  Inbox& operator=(const Inbox&) = delete;
  ~Inbox() override { channel_->close(); }

  [[nodiscard]] Wake wake() const override { return wake_to_blink(); }

private:
  [[nodiscard]] bool is_blink() const { return table()->growth == Growth::Blink; }

  Delta step(const Step& step) override {
    Parcel parcel;
    if (step.is_first_load) {
      parcel = std::exchange(channel_->first_rows, {});
    } else if (const std::vector<Parcel> due = channel_->take(step.time); !due.empty()) {
      parcel = Parcel::merge(due, rows(), table()->growth);
    }
    if (is_blink()) {
      parcel.rows = RowSet::range(next_key_, parcel.rows.size());
      parcel.delta = {.removed = rows(), .added = parcel.rows};
      next_key_ += static_cast<RowKey>(parcel.rows.size());
    }
    parcel.delta.apply_to(rows());
    const Cells cells = move_stored(parcel.delta);
    for (std::size_t column = 0; column < stored().size() && !parcel.rows.empty(); ++column) {
      write_rows(*stored()[column], parcel.rows, parcel.values.columns()[column],
                 parcel.delta.modified.empty() ? cells : Cells::MaybeUsed);
    }
    return std::move(parcel.delta);
  }

  std::shared_ptr<Channel> channel_;
  RowKey next_key_ = 0;
};

} // namespace

OperatorPtr make_outbox(const EnvironmentPtr& environment, TablePtr table,
                        std::shared_ptr<Channel> channel, OutboxTiming timing) {
  return std::make_unique<Outbox>(environment, std::move(table), std::move(channel),
                                  std::move(timing));
}

OperatorPtr make_inbox(const EnvironmentPtr& environment, const Schema& schema, Growth growth,
                       bool has_dense_keys, std::shared_ptr<Channel> channel) {
  return std::make_unique<Inbox>(environment, schema, growth, has_dense_keys, std::move(channel));
}

} // namespace tickgraph
