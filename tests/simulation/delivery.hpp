#pragma once

#include "tests/harness/frame.hpp"

#include <tickgraph/update_graph.hpp>

#include <deque>

namespace tickgraph::harness {

/// The twin of a mirror or a feedback: whole frames that wait until they are due.
class Delivery {
public:
  Delivery(UpdateGraph receiver, Duration delay, Frame first);

  /// Call after each cycle of the sender.
  void send(const Frame& frame);
  /// The sender has failed, or the edge is released.
  void break_off();

  /// Call once at first, and then after each cycle of the receiver.
  Frame receive();
  [[nodiscard]] bool may_fail() const;
  /// Rows that were sent before the break arrive first, and put the failure off by a cycle.
  [[nodiscard]] bool must_fail() const { return may_fail() && parcels_.empty(); }

private:
  [[nodiscard]] Instant next_due() const { return receiver_.now() + delay_ + Duration(1); }

  UpdateGraph receiver_;
  Duration delay_;
  Frame shown_;
  std::deque<std::pair<Instant, Frame>> parcels_;
  std::optional<Instant> breaks_at_;
};

} // namespace tickgraph::harness
