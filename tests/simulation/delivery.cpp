#include "tests/simulation/delivery.hpp"

namespace tickgraph::harness {

Delivery::Delivery(UpdateGraph receiver, Duration delay, Frame first)
    : receiver_(std::move(receiver)), delay_(delay), shown_(std::move(first)) {
  if (shown_.traits.blink) {
    shown_.keys.clear();
  }
}

void Delivery::send(const Frame& frame) { parcels_.emplace_back(next_due(), frame); }

void Delivery::break_off() { breaks_at_ = next_due(); }

bool Delivery::may_fail() const { return breaks_at_ && *breaks_at_ <= receiver_.now(); }

Frame Delivery::receive() {
  for (; !parcels_.empty() && parcels_.front().first <= receiver_.now(); parcels_.pop_front()) {
    Frame& parcel = parcels_.front().second;
    if (shown_.traits.blink) {
      shown_.rows.insert(shown_.rows.end(), parcel.rows.begin(), parcel.rows.end());
    } else {
      shown_.rows = std::move(parcel.rows);
      shown_.keys = std::move(parcel.keys);
    }
  }
  Frame now = shown_;
  if (shown_.traits.blink) {
    shown_.rows.clear();
  }
  return now;
}

} // namespace tickgraph::harness
