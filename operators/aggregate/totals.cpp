#include "operators/aggregate/totals.hpp"

#include <boost/multiprecision/cpp_int.hpp>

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

Quad ExactTotal::precise_value() const { return sum<Quad>(); }

long double Moments::variance() const {
  if (count < 2 || nonfinite_ > 0) {
    return std::numeric_limits<long double>::quiet_NaN();
  }
  const auto n = static_cast<Quad>(count);
  const Quad sum = sum_.precise_value();
  const Quad squares = n * (low_squares_.precise_value() + high_squares_.precise_value());
  const Quad spread = squares - sum * sum;
  // Of a smaller difference, the rounding of these few steps leaves too few digits for a double.
  if (spread > squares * 0x1p-54) [[likely]] {
    return static_cast<long double>(spread / (n * (n - 1)));
  }
  return exact_spread() / count / (count - 1);
}

long double Moments::exact_spread() const {
  using boost::multiprecision::cpp_int;
  int unit = 0;
  sum_.for_each_bin([&](int bin, Int128 /*digits*/) { unit = std::min(unit, bin); });
  for (const ExactTotal* squares : {&low_squares_, &high_squares_}) {
    squares->for_each_bin([&](int bin, Int128 /*digits*/) { unit = std::min(unit, bin >> 1); });
  }
  const auto in_units = [](const ExactTotal& total, int lowest_bin) {
    cpp_int whole;
    total.for_each_bin([&](int bin, Int128 digits) {
      cpp_int part = digits;
      part <<= 32 * (bin - lowest_bin);
      whole += part;
    });
    return whole;
  };
  const cpp_int sum = in_units(sum_, unit);
  cpp_int spread = in_units(low_squares_, 2 * unit);
  spread += in_units(high_squares_, 2 * unit);
  spread *= count;
  spread -= sum * sum;
  return std::ldexp(spread.convert_to<long double>(), 64 * unit);
}

} // namespace tickgraph
