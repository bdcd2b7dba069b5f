#include "runtime/update_data.hpp"

namespace tickgraph {
namespace {

using CallCount = std::shared_ptr<std::atomic<std::uint64_t>>;

/// An update that reads the live tables, until its call ends.
class LiveUpdate final : public UpdateData {
public:
  LiveUpdate(const EnvironmentPtr& environment, std::span<const TablePtr> parents, const Step& when,
             std::span<const NodePtr> named, const CallCount& calls)
      : UpdateData(parents[0]->schema, *when.parents[0], when, named), environment_(environment),
        parents_(parents), calls_(calls) {}
  LiveUpdate(const LiveUpdate&) = delete;
  LiveUpdate& operator=(const LiveUpdate&) = delete;
  ~LiveUpdate() { calls_->store(*calls_ + 1, std::memory_order_release); }

  [[nodiscard]] Rows rows(Part part, RowSet keys) const override {
    const bool is_current = part == Part::Added || part == Part::Modified;
    return rows_of(parents_[0], std::move(keys), is_current ? Version::Current : Version::Previous);
  }
  [[nodiscard]] Rows table() const override {
    return rows_of(parents_[0], parents_[0]->rows(), Version::Current);
  }
  [[nodiscard]] Rows read(std::size_t index) const override {
    return rows_of(parents_[index + 1], parents_[index + 1]->rows(), Version::Current);
  }

private:
  [[nodiscard]] Rows rows_of(const TablePtr& parent, RowSet keys, Version version) const {
    return Rows(std::make_shared<RowsData>(
        RowsData{environment_, parent, std::move(keys), version, calls_, *calls_}));
  }

  const EnvironmentPtr& environment_;
  std::span<const TablePtr> parents_;
  const CallCount& calls_;
};

/// A leaf of the graph that calls the host in place of keeping a table.
class InlineListener final : public Operator {
public:
  InlineListener(const EnvironmentPtr& environment, std::span<const TablePtr> parents,
                 ListenerCalls calls)
      : Operator(environment), parents_(parents.begin(), parents.end()), calls_(std::move(calls)) {
    define(listener_table(parents));
  }

  void on_failure(const Error& error) noexcept override { calls_.error(error); }

private:
  Delta step(const Step& step) override {
    if (step.parents[0] && !step.parents[0]->empty() && calls_.is_attached()) {
      calls_.update(LiveUpdate(environment(), parents_, step, calls_.reads, call_count_));
    }
    return {};
  }

  std::vector<TablePtr> parents_;
  ListenerCalls calls_;
  CallCount call_count_ = std::make_shared<std::atomic<std::uint64_t>>();
};

} // namespace

OperatorPtr make_inline_listener(const EnvironmentPtr& environment,
                                 std::span<const TablePtr> parents, ListenerCalls calls) {
  return std::make_unique<InlineListener>(environment, parents, std::move(calls));
}

} // namespace tickgraph
