#pragma once

#include <tickgraph/error.hpp>
#include <tickgraph/rows.hpp>

#include <functional>
#include <memory>
#include <span>

namespace tickgraph {

struct UpdateData;

/// What one cycle did to a table. Apply it in the order: remove, shift, add, modify.
/// It and its `Rows` are valid only during the listener's call; columns read from them may be kept.
class Update {
public:
  explicit Update(const UpdateData& data) : data_(&data) {}

  /// The first update holds the rows that the table had when the listener was attached.
  [[nodiscard]] bool is_first() const;
  [[nodiscard]] std::int64_t step() const;
  /// The graph's clock in this cycle.
  [[nodiscard]] Instant time() const;

  /// With the keys and values that they had before the cycle.
  [[nodiscard]] Rows removed() const;
  [[nodiscard]] std::span<const Shift> shifts() const;
  [[nodiscard]] Rows added() const;
  /// The rows that may have changed.
  [[nodiscard]] Rows modified() const;
  /// The rows of `modified`, in the same order, with the keys and values that they had before.
  [[nodiscard]] Rows modified_previous() const;
  /// The columns in which the modified rows may differ.
  [[nodiscard]] std::vector<std::string> modified_columns() const;
  /// The whole table after the cycle.
  [[nodiscard]] Rows table() const;

private:
  const UpdateData* data_;
};

using UpdateCallback = std::function<void(const Update&)>;

struct ListenOptions {
  /// Called once if the table fails or the listener throws. No update follows.
  std::function<void(const Error&)> on_error{};
};

struct Handle;

/// Keeps a listener attached, and through it the table alive. Dropping the last copy detaches it
/// without waiting, so a call may still be under way; `stop` waits.
class Listener {
public:
  Listener() = default;
  explicit Listener(std::shared_ptr<Handle> handle) : handle_(std::move(handle)) {}

  /// Detaches it. Once this returns, it is never called again.
  void stop();

  [[nodiscard]] const std::shared_ptr<Handle>& handle() const { return handle_; }

private:
  std::shared_ptr<Handle> handle_;
};

} // namespace tickgraph
