#include "operators/aggregate/totals.hpp"

#include <boost/container/small_vector.hpp>

#include <limits>

namespace tickgraph {
namespace {

double scaled(double digits, int exponent) {
  if (exponent > -1023 && exponent < 1024) [[likely]] {
    return digits * std::bit_cast<double>(static_cast<std::uint64_t>(exponent + 1023) << 52);
  }
  return std::ldexp(digits, exponent);
}

Quad scaled(Quad digits, int exponent) {
  return digits * static_cast<Quad>(std::ldexp(1.0L, exponent));
}

/// A whole number in base 2^32, lowest digit first. Its digits are wide and signed, so that sums
/// and products need no carries until the end.
template <class Digit> using Digits = boost::container::small_vector<Digit, 16>;

/// Adds `factor * total` to a number whose lowest digit counts in the bin `lowest`.
template <class Digit>
void add_digits(Digits<Digit>& number, int lowest, const ExactTotal& total, std::int64_t factor) {
  total.for_each_bin([&](int bin, Int128 value) {
    for (auto place = static_cast<std::size_t>(bin - lowest); value != 0; ++place) {
      const auto digit = static_cast<std::int32_t>(value);
      number.resize(std::max(number.size(), place + 1));
      number[place] += Digit{digit} * factor;
      value = (value - digit) >> 32;
    }
  });
}

} // namespace

void ExactTotal::drop_rare_if_empty() {
  if (rare_->bins.empty() &&
      rare_->nans + rare_->positive_infinities + rare_->negative_infinities == 0) {
    rare_.reset();
  }
}

void ExactTotal::add_nonfinite(double term, int sign) {
  if (!rare_) {
    rare_ = std::make_unique<Rare>();
  }
  (std::isnan(term) ? rare_->nans
   : term > 0       ? rare_->positive_infinities
                    : rare_->negative_infinities) += sign;
  drop_rare_if_empty();
}

void ExactTotal::add_elsewhere(int exponent, Int128 digits) {
  const int bin = exponent >> 5;
  // The inline bins may move only while no other bin could hold part of their terms.
  if (bins_[0] == 0 && bins_[1] == 0 && (!rare_ || rare_->bins.empty())) {
    first_bin_ = (exponent - 16) >> 5;
    bins_[static_cast<std::size_t>(bin - first_bin_)] = digits;
    return;
  }
  if (!rare_) {
    rare_ = std::make_unique<Rare>();
  }
  Int128& sum = rare_->bins[bin];
  sum += digits;
  if (sum == 0) {
    rare_->bins.erase(bin);
    drop_rare_if_empty();
  }
}

template <class Visit> void ExactTotal::for_each_bin(Visit visit) const {
  const auto add_bin = [&](int bin, Int128 digits) {
    if (digits != 0) {
      visit(bin, digits);
    }
  };
  // The carry lets the two bins cancel as integers, before anything is rounded.
  add_bin(first_bin_, bins_[0] & 0xffff'ffff);
  add_bin(first_bin_ + 1, bins_[1] + (bins_[0] >> 32));
  if (rare_) {
    for (const auto& [bin, digits] : rare_->bins) {
      add_bin(bin, digits);
    }
  }
}

template <class Number> Number ExactTotal::sum() const {
  Number total = 0;
  for_each_bin(
      [&](int bin, Int128 digits) { total += scaled(static_cast<Number>(digits), 32 * bin); });
  return total;
}

double ExactTotal::divided_by(double divisor) const {
  if (!rare_) [[likely]] {
    if (const auto total = sum<double>(); std::isfinite(total)) {
      return total / divisor;
    }
    return static_cast<double>(sum<Quad>() / divisor);
  }
  if (rare_->nans > 0 || (rare_->positive_infinities > 0 && rare_->negative_infinities > 0)) {
    return std::numeric_limits<double>::quiet_NaN();
  }
  if (rare_->positive_infinities > 0 || rare_->negative_infinities > 0) {
    return std::numeric_limits<double>::infinity() * (rare_->positive_infinities > 0 ? 1 : -1) /
           divisor;
  }
  return static_cast<double>(sum<Quad>() / divisor);
}

long double Moments::variance() const {
  if (count < 2 || nonfinite_ > 0) {
    return std::numeric_limits<long double>::quiet_NaN();
  }
  return spread() / (static_cast<long double>(count) * (count - 1));
}

long double Moments::spread() const {
  int unit = std::numeric_limits<int>::max() / 64;
  sum_.for_each_bin([&](int bin, Int128 /*digits*/) { unit = std::min(unit, bin); });
  for (const ExactTotal* squares : {&low_squares_, &high_squares_}) {
    squares->for_each_bin([&](int bin, Int128 /*digits*/) { unit = std::min(unit, bin >> 1); });
  }
  Digits<std::int64_t> sum;
  add_digits(sum, unit, sum_, 1);
  Digits<Int128> spread(2 * sum.size());
  add_digits(spread, 2 * unit, low_squares_, count);
  add_digits(spread, 2 * unit, high_squares_, count);
  for (std::size_t left = 0; left < sum.size(); ++left) {
    for (std::size_t right = 0; right < sum.size(); ++right) {
      spread[left + right] -= Int128{sum[left]} * sum[right];
    }
  }

  // It is not negative, so carrying leaves digits that cannot cancel each other.
  Digits<std::uint32_t> digits;
  Int128 carry = 0;
  for (std::size_t place = 0; place < spread.size() || carry > 0; ++place, carry >>= 32) {
    carry += place < spread.size() ? spread[place] : 0;
    digits.push_back(static_cast<std::uint32_t>(carry));
  }
  // Four digits are more than a long double holds.
  UInt128 leading = 0;
  for (; !digits.empty() && leading >> 96 == 0; digits.pop_back()) {
    leading = leading << 32 | digits.back();
  }
  return std::ldexp(static_cast<long double>(leading),
                    32 * (2 * unit + static_cast<int>(digits.size())));
}

} // namespace tickgraph
