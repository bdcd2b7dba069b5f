#include "operators/mirror/channel.hpp"

#include "base/instants.hpp"

#include <fmt/core.h>

#include <utility>

namespace tickgraph {
namespace {

/// The fixed cost of a parcel, as a number of rows.
constexpr std::size_t parcel_rows = 32;
/// Below this weight, merging is left to the receiver.
constexpr std::size_t least_merged_weight = 1 << 16;

} // namespace

std::size_t Channel::Delivery::weight() const { return rows + parcel_rows * parcels.size(); }

Instant Channel::due_after(Instant now) const {
  return add_capped(add_capped(now, options_.delay), Duration(1));
}

void Channel::send(Parcel parcel, const RowSet& rows_before, Growth growth, Instant now) {
  const std::scoped_lock lock(mutex_);
  if (is_closed_ || failure_) {
    return;
  }
  // A receiver whose clock stands still finds them all due at once.
  if (deliveries_.empty() || deliveries_.back().due < due_after(now)) {
    deliveries_.push_back({due_after(now), rows_before, {}, 0});
  }
  deliveries_.back().rows += parcel.rows.size();
  rows_ += parcel.rows.size();
  deliveries_.back().parcels.push_back(std::move(parcel));
  join_overdue(growth, now);

  const bool is_blink = growth == Growth::Blink;
  const std::size_t overdue = deliveries_.front().due <= now ? deliveries_.front().rows : 0;
  const std::size_t backlog = is_blink ? rows_ : options_.delay > Duration() ? rows_ - overdue : 0;
  if (std::cmp_greater(backlog, options_.max_backlog)) {
    failure_.emplace(ErrorKind::OutOfMemory,
                     fmt::format("{} {} rows wait for the mirror, more than its max_backlog of {}",
                                 backlog, is_blink ? "blink" : "delayed", options_.max_backlog));
    failure_due_ = add_capped(now, Duration(1));
    deliveries_.clear();
  }
  announce();
}

void Channel::join_overdue(Growth growth, Instant now) {
  while (deliveries_.size() > 1 && deliveries_[1].due <= now) {
    Delivery& first = deliveries_[0];
    Delivery& second = deliveries_[1];
    first.due = second.due;
    first.rows += second.rows;
    std::ranges::move(second.parcels, std::back_inserter(first.parcels));
    deliveries_.erase(deliveries_.begin() + 1);
  }
  // Merging when the weight has doubled bounds the memory at a constant cost for each row.
  for (Delivery* delivery : {&deliveries_.front(), &deliveries_.back()}) {
    if (delivery->parcels.size() > 1 &&
        delivery->weight() > 2 * delivery->merged_weight + least_merged_weight) {
      delivery->parcels = {Parcel::merge(delivery->parcels, delivery->rows_before, growth)};
      rows_ -= delivery->rows - delivery->parcels[0].rows.size();
      delivery->rows = delivery->parcels[0].rows.size();
      delivery->merged_weight = delivery->weight();
    }
  }
}

void Channel::fail(const Error& error, Instant now) {
  const std::scoped_lock lock(mutex_);
  if (!is_closed_ && !failure_) {
    failure_ = error;
    failure_due_ = due_after(now);
    announce();
  }
}

std::vector<Parcel> Channel::take(Instant time) {
  const std::scoped_lock lock(mutex_);
  std::vector<Parcel> parcels;
  for (; !deliveries_.empty() && deliveries_.front().due <= time; deliveries_.pop_front()) {
    rows_ -= deliveries_.front().rows;
    std::ranges::move(deliveries_.front().parcels, std::back_inserter(parcels));
  }
  if (failure_ && failure_due_ <= time && parcels.empty()) {
    throw Error(*failure_);
  }
  announce();
  return parcels;
}

void Channel::close() {
  const std::scoped_lock lock(mutex_);
  is_closed_ = true;
  deliveries_.clear();
  failure_.reset();
  announce();
}

void Channel::announce() const {
  if (deliveries_.empty()) {
    announce_(failure_ ? std::optional(Deliveries{failure_due_, failure_due_}) : std::nullopt);
  } else {
    announce_(Deliveries{deliveries_.front().due, deliveries_.back().due});
  }
}

} // namespace tickgraph
