#pragma once

#include "operators/mirror/parcel.hpp"

#include <tickgraph/error.hpp>
#include <tickgraph/mirror.hpp>

#include <deque>
#include <mutex>

namespace tickgraph {

/// When the first and the last of a channel's changes are due.
struct Deliveries {
  Instant first;
  Instant last;
};

/// Carries a table's changes to a copy in another graph, or in a later cycle of its own. Times are
/// those of the receiver's clock. Threads: one sender and one receiver.
class Channel {
public:
  /// `announce` is told whenever the deliveries change, and of none once all are taken.
  Channel(MirrorOptions options, std::function<void(std::optional<Deliveries>)> announce)
      : options_(options), announce_(std::move(announce)) {}

  /// `rows_before` are needed only if rows can leave or come between others.
  void send(Parcel parcel, const RowSet& rows_before, Growth growth, Instant now);
  /// The receiver gets the error in place of any later change.
  void fail(const Error& error, Instant now);
  /// The sender's first rows, for a receiver that starts with them.
  Parcel first_rows;

  /// The parcels that are due by `time`. Throws the sender's failure once that is all that is due.
  std::vector<Parcel> take(Instant time);
  /// From the receiver: nothing more is kept.
  void close();

private:
  /// Parcels that will arrive together.
  struct Delivery {
    Instant due;
    RowSet rows_before;
    std::vector<Parcel> parcels;
    std::size_t rows;
    /// What `weight` was when they were last merged.
    std::size_t merged_weight = 0;

    [[nodiscard]] std::size_t weight() const;
  };

  [[nodiscard]] Instant due_after(Instant now) const;
  void join_overdue(Growth growth, Instant now);
  void announce() const;

  MirrorOptions options_;
  std::function<void(std::optional<Deliveries>)> announce_;
  std::mutex mutex_;
  std::deque<Delivery> deliveries_;
  std::size_t rows_ = 0;
  std::optional<Error> failure_;
  Instant failure_due_{};
  bool is_closed_ = false;
};

} // namespace tickgraph
