#include "actors/graph.hpp"
#include "actors/worker_pool.hpp"
#include "base/errors.hpp"
#include "operators/backlog.hpp"
#include "runtime/update_data.hpp"

#include <algorithm>

namespace tickgraph {
namespace {

/// One call's worth of changes, which no longer depends on the graph.
struct Delivery {
  Step step;
  Coalesced change;
  /// In a first delivery, the frozen table that has the added rows.
  TablePtr first_rows;
  std::vector<TablePtr> reads;
};

class FrozenUpdate final : public UpdateData {
public:
  FrozenUpdate(const EnvironmentPtr& environment, const Schema& columns, const Delivery& delivery,
               std::span<const NodePtr> named)
      : UpdateData(columns, delivery.change.delta, delivery.step, named), environment_(environment),
        delivery_(delivery) {}

  [[nodiscard]] Rows rows(Part part, RowSet keys) const override {
    const Coalesced& change = delivery_.change;
    if (part == Part::Added && delivery_.first_rows) {
      return Rows(all_rows(environment_, delivery_.first_rows));
    }
    const Batch values = part == Part::Added && !keys.empty() ? change.added
                         : part == Part::Modified && !keys.empty()
                             ? change.modified
                             : change.previous.of(keys, schema);
    return Rows(all_rows(environment_, table_of(schema, keys, values)));
  }

  [[nodiscard]] Rows table() const override {
    fail(ErrorKind::InvalidArgument,
         "a queued listener gets only changes; name its table in the option reads, and use read");
  }

  [[nodiscard]] Rows read(std::size_t index) const override {
    return Rows(all_rows(environment_, delivery_.reads[index]));
  }

private:
  const EnvironmentPtr& environment_;
  const Delivery& delivery_;
};

class QueuedListener;

/// What a queued listener's operator shares with the threads that poll.
struct Subscription {
  EnvironmentPtr environment;
  Schema schema;
  ListenerCalls calls;
  /// Valid between cycles, while the node is usable.
  QueuedListener* listener = nullptr;
  std::weak_ptr<Backlog> backlog{};
  std::atomic<bool> is_queued = false;
  /// Guarded by the node's `calling`, once the subscription has been queued.
  std::optional<Delivery> first{};
  bool has_failed = false;

  bool deliver();
};

} // namespace

class ListenerQueue::State {
public:
  explicit State(std::function<void()> on_ready) : on_ready_(std::move(on_ready)) {}

  void push(const std::shared_ptr<Subscription>& subscription) {
    if (subscription->is_queued.exchange(true)) {
      return;
    }
    std::unique_lock lock(mutex_);
    ready_.push_back(subscription);
    const bool was_empty = ready_.size() == 1;
    lock.unlock();
    arrived_.notify_one();
    if (was_empty && on_ready_) {
      on_ready_();
    }
  }

  void remove(const std::shared_ptr<Subscription>& subscription) {
    const std::scoped_lock lock(mutex_);
    std::erase(ready_, subscription);
  }

  std::vector<std::shared_ptr<Subscription>> take(Duration timeout) {
    std::unique_lock lock(mutex_);
    const Duration bounded = std::min<Duration>(timeout, std::chrono::years(100));
    arrived_.wait_for(lock, bounded, [this] { return !ready_.empty(); });
    return std::exchange(ready_, {});
  }

private:
  std::function<void()> on_ready_;
  std::mutex mutex_;
  std::condition_variable arrived_;
  std::vector<std::shared_ptr<Subscription>> ready_;
};

namespace {

/// In each cycle it only notes what changed. The current values are copied when the host asks.
class QueuedListener final : public Operator {
public:
  QueuedListener(const EnvironmentPtr& environment, std::span<const TablePtr> parents,
                 ListenerCalls calls, const ListenOptions& options, std::function<void()>& announce)
      : Operator(environment), announce_(announce), parents_(parents.begin(), parents.end()),
        queue_(options.queue.value().state()),
        subscription_(new Subscription{environment, parents[0]->schema, std::move(calls), this}) {
    backlog_ = parents[0]->growth == Growth::Blink
                   ? make_blink_backlog(parents[0], options.max_blink_backlog)
                   : make_coalescer(parents[0]);
    subscription_->backlog = backlog_;
    define(listener_table(parents));
  }

  QueuedListener(const QueuedListener&) = delete;
  QueuedListener& operator=(const QueuedListener&) = delete;
  ~QueuedListener() override {
    if (!subscription_->calls.is_attached()) {
      queue_->remove(subscription_);
    }
  }

  void on_failure(const Error& /*error*/) noexcept override { queue_->push(subscription_); }

  /// Call it between cycles.
  Delivery take(std::int64_t step, Instant time) {
    return {{.number = step, .time = time}, backlog_->take(), nullptr, frozen_reads()};
  }

private:
  Delta step(const Step& step) override {
    const DeltaPtr& delta = step.parents[0];
    if (step.is_first_load && !delta->empty()) {
      subscription_->first = {{.number = step.number, .time = step.time, .is_first_load = true},
                              {*delta, {}, {}, nullptr, {}},
                              frozen(parents_[0]),
                              frozen_reads()};
      announce_ = [queue = queue_, subscription = subscription_] { queue->push(subscription); };
    } else if (!step.is_first_load && delta) {
      backlog_->add(delta);
      queue_->push(subscription_);
    }
    return {};
  }

  static TablePtr frozen(const TablePtr& table) {
    return table->is_ticking() ? freeze(*table) : table;
  }

  [[nodiscard]] std::vector<TablePtr> frozen_reads() const {
    std::vector<TablePtr> tables;
    std::ranges::transform(std::span(parents_).subspan(1), std::back_inserter(tables), frozen);
    return tables;
  }

  /// In the frame of `listen`, and used only by the first load.
  std::function<void()>& announce_;
  std::vector<TablePtr> parents_;
  std::shared_ptr<ListenerQueue::State> queue_;
  std::shared_ptr<Subscription> subscription_;
  std::shared_ptr<Backlog> backlog_;
};

/// Returns whether it called the host.
bool Subscription::deliver() {
  Node& node = *calls.node;
  const std::scoped_lock turn(node.calling);
  is_queued = false;
  bool called = false;
  const auto call = [&](const Delivery& delivery) {
    if (calls.is_attached() && !delivery.change.delta.empty()) {
      called = true;
      try {
        calls.update(FrozenUpdate(environment, schema, delivery, calls.reads));
      } catch (...) {
        throw with_context(node.label(), current_error());
      }
    }
  };
  try {
    if (const std::optional<Delivery> first_rows = std::exchange(first, std::nullopt)) {
      call(*first_rows);
    }
    if (node.graph && calls.is_attached() && !has_failed) {
      if (const auto waiting = backlog.lock()) {
        waiting->prepare();
      }
      Delivery next;
      node.graph->inspect("poll", [&](const GraphView& graph) {
        node.check_usable();
        next = listener->take(graph.step(), node.graph->status().time);
      });
      next.change.thaw();
      call(next);
    }
  } catch (...) {
    has_failed = true;
    called = called || calls.is_attached();
    calls.error(current_error());
    retire(calls.node);
  }
  return called;
}

} // namespace

ListenerQueue::ListenerQueue(std::function<void()> on_ready)
    : state_(std::make_shared<State>(std::move(on_ready))) {}

std::size_t ListenerQueue::poll(Duration timeout) const {
  WorkerPool::check_may_wait("poll");
  if (std::exchange(Node::is_in_queued_call, true)) {
    fail(ErrorKind::WouldDeadlock,
         "a queued listener cannot poll: its next update would overtake this one");
  }
  const auto leave = [](bool* flag) { *flag = false; };
  const std::unique_ptr<bool, decltype(leave)> polling(&Node::is_in_queued_call);
  return static_cast<std::size_t>(
      std::ranges::count_if(state_->take(timeout), &Subscription::deliver));
}

OperatorPtr make_queued_listener(const EnvironmentPtr& environment,
                                 std::span<const TablePtr> parents, ListenerCalls calls,
                                 const ListenOptions& options, std::function<void()>& announce) {
  return std::make_unique<QueuedListener>(environment, parents, std::move(calls), options,
                                          announce);
}

} // namespace tickgraph
