#pragma once

#include <tickgraph/error.hpp>

#include <atomic>
#include <memory>
#include <optional>

namespace tickgraph {

/// What a waiting host thread learns of its request.
struct Outcome {
  std::atomic<int> is_complete = 0;
  bool succeeded = false;
  std::optional<Error> error;
};

/// The slot that a request carries. The caller wakes when the last copy is gone, so a copy passed
/// on makes it wait for that work too, and a request that is dropped unanswered reads as "stopped".
/// An empty one belongs to a request that nobody waits for.
class Reply {
public:
  Reply() = default;
  explicit Reply(std::shared_ptr<Outcome> outcome)
      : slot_(std::make_shared<Slot>(std::move(outcome))) {}

  /// Only the actor that the request was sent to answers it.
  void succeed() const {
    if (slot_) {
      slot_->outcome->succeeded = true;
    }
  }
  void fail(const Error& error) const {
    if (slot_) {
      slot_->outcome->error = error;
    }
  }

private:
  struct Slot {
    explicit Slot(std::shared_ptr<Outcome> shared) : outcome(std::move(shared)) {}
    Slot(const Slot&) = delete;
    Slot& operator=(const Slot&) = delete;
    ~Slot() {
      outcome->is_complete = 1;
      outcome->is_complete.notify_all();
    }

    std::shared_ptr<Outcome> outcome;
  };

  std::shared_ptr<Slot> slot_;
};

} // namespace tickgraph
