#pragma once

#include <tickgraph/error.hpp>
#include <tickgraph/operation.hpp>
#include <tickgraph/rows.hpp>

#include <functional>
#include <memory>
#include <optional>
#include <span>

namespace tickgraph {

class Listener;
class Table;
struct Handle;
class UpdateData;

/// A table or a listener, where either will do.
class Referent {
public:
  Referent(const Table& table);
  Referent(const Listener& listener);

  std::shared_ptr<Handle> handle;
};

/// What a cycle did to a table, or for a queued listener, all the cycles since its last call.
/// Apply it in the order: remove, shift, add, modify.
/// It is valid only during the listener's call, and so are the `Rows` of an inline listener.
/// Columns and batches read from them may be kept.
class Update {
public:
  explicit Update(const UpdateData& data) : data_(&data) {}

  /// The first update holds the rows that the table had when the listener was attached.
  [[nodiscard]] bool is_first() const;
  [[nodiscard]] std::int64_t step() const;
  /// The graph's clock at that step.
  [[nodiscard]] Instant time() const;

  /// With the keys and values that they had before.
  [[nodiscard]] Rows removed() const;
  [[nodiscard]] std::span<const Shift> shifts() const;
  [[nodiscard]] Rows added() const;
  /// The rows that may have changed.
  [[nodiscard]] Rows modified() const;
  /// The rows of `modified`, in the same order, with the keys and values that they had before.
  [[nodiscard]] Rows modified_previous() const;
  /// The columns in which the modified rows may differ.
  [[nodiscard]] std::vector<std::string> modified_columns() const;

  /// All the rows that the listener follows, as of this step. A queued listener has them only if it
  /// names its table in `ListenOptions::reads`, and then uses `read`.
  [[nodiscard]] Rows table() const;
  /// One of `ListenOptions::reads`, as of this step.
  [[nodiscard]] Rows read(const Table& table) const;

private:
  const UpdateData* data_;
};

using UpdateCallback = std::function<void(const Update&)>;

/// Where queued listeners wait for a thread of the host's to call them. Copies share the queue.
/// Threads: any. One listener is never called on two at once.
class ListenerQueue {
public:
  /// `on_ready`, if set, is called inside a cycle whenever the queue stops being empty. It should
  /// only wake the host's event loop, and must not throw.
  explicit ListenerQueue(std::function<void()> on_ready = {});

  /// Calls the listeners that have updates, on this thread, and returns how many.
  /// It waits up to `timeout` for there to be any, and then for their graphs to be between cycles.
  std::size_t poll(Duration timeout = {}) const; // NOLINT(modernize-use-nodiscard)

  class State;
  [[nodiscard]] const std::shared_ptr<State>& state() const { return state_; }

private:
  std::shared_ptr<State> state_;
};

/// The positions from `start` to before `stop`, as in `Table::slice`.
struct RowWindow {
  std::int64_t start;
  std::int64_t stop;
};

struct ListenOptions {
  /// Called once if the table fails or the listener throws. No update follows.
  std::function<void(const Error&)> on_error{};
  /// Follows only these columns; empty means all.
  Strings columns{};
  /// Follows only the rows at these positions, which enter and leave as adds and removes.
  std::optional<RowWindow> window{};
  /// Other tables that the listener reads through `Update::read`. It runs after them.
  std::vector<Referent> reads{};
  /// Makes it a queued listener, which delays no cycle: changes gather until the queue is polled.
  std::optional<ListenerQueue> queue{};
  /// A blink table's rows cannot be coalesced. A queued listener fails if more than this many wait.
  std::int64_t max_blink_backlog = std::int64_t{1} << 22;
};

/// Keeps a listener attached, and through it the table alive. Dropping the last copy detaches it
/// without waiting, so a call may still be under way; `stop` waits.
class Listener {
public:
  Listener() = default;
  explicit Listener(std::shared_ptr<Handle> handle) : handle_(std::move(handle)) {}

  /// Detaches it. Once this returns, it is never called again, and unless this is called from a
  /// listener, no call is under way.
  void stop();

  [[nodiscard]] const std::shared_ptr<Handle>& handle() const { return handle_; }

private:
  std::shared_ptr<Handle> handle_;
};

} // namespace tickgraph
