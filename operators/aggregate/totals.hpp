#pragma once

#include "base/bits.hpp"

#include <array>
#include <cfloat>
#include <cmath>
#include <map>
#include <memory>

// Running totals. Each takes a term with a sign: +1 adds it, and -1 takes back one that was added.

namespace tickgraph {

#if LDBL_MANT_DIG >= 113
using Quad = long double;
#else
using Quad = __float128;
#endif

inline double magnitude(double number) { return std::abs(number); }
inline Int128 magnitude(std::int64_t number) { return number < 0 ? -Int128{number} : number; }

/// Exact, so a sum fails only if the result itself does not fit.
class IntegerTotal {
public:
  void add(Int128 term, int sign) {
    term = sign > 0 ? term : -term;
    if (__builtin_add_overflow(sum_, term, &sum_)) [[unlikely]] {
      wraps_ += term > 0 ? 1 : -1;
    }
    count += sign;
  }

  /// No count of longs can overflow it.
  void add(std::int64_t term, int sign) {
    sum_ += sign > 0 ? term : -Int128{term};
    count += sign;
  }

  [[nodiscard]] bool fits_long() const {
    return wraps_ == 0 && sum_ == static_cast<std::int64_t>(sum_);
  }
  [[nodiscard]] std::int64_t as_long() const { return static_cast<std::int64_t>(sum_); }
  [[nodiscard]] double divided_by(double divisor) const {
    return static_cast<double>(sum_) / divisor;
  }

  std::int64_t count = 0;

private:
  std::int64_t wraps_ = 0;
  Int128 sum_ = 0;
};

/// For inputs that only add: carries the rounding error of each addition along.
class CompensatedTotal {
public:
  void add(double term, int /*sign*/) {
    ++count;
    if (!(std::abs(term) < huge)) [[unlikely]] {
      scaled_huge_terms_ += term / scale;
      return;
    }
    const double sum = sum_ + term;
    const double absorbed = sum - sum_;
    error_ += (sum_ - (sum - absorbed)) + (term - absorbed);
    sum_ = sum;
  }

  [[nodiscard]] double divided_by(double divisor) const {
    return scaled_huge_terms_ == 0
               ? (sum_ + error_) / divisor
               : (scaled_huge_terms_ + (sum_ + error_) / scale) / divisor * scale;
  }

  std::int64_t count = 0;

private:
  // Terms this large are summed apart and scaled down, so that no partial sum can overflow.
  static constexpr double huge = 0x1p960;
  static constexpr double scale = 0x1p64;

  double sum_ = 0;
  double error_ = 0;
  double scaled_huge_terms_ = 0;
};

/// A finite number as `digits * 2^exponent`.
struct Binary {
  std::uint64_t digits;
  int exponent;
  int sign;

  static Binary of(double number) {
    const auto bits = std::bit_cast<std::uint64_t>(number);
    const auto biased = static_cast<int>(bits >> 52 & 0x7ff);
    return {(bits & low_bits(52)) | std::uint64_t{biased != 0} << 52, std::max(biased, 1) - 1075,
            bits >> 63 != 0 ? -1 : 1};
  }

  static Binary of(std::int64_t number) {
    const auto bits = static_cast<std::uint64_t>(number);
    return {number < 0 ? -bits : bits, 0, number < 0 ? -1 : 1};
  }
};

/// For inputs that remove: a term that is taken back leaves no trace.
///
/// Terms are summed as integers, in one bin for each 32 exponents. Two neighbouring bins are
/// inline, which is enough for most columns; the others are allocated on need.
class ExactTotal {
public:
  void add(double term, int sign) {
    count += sign;
    if (std::isfinite(term)) [[likely]] {
      add_finite(Binary::of(term), sign);
    } else {
      add_nonfinite(term, sign);
    }
  }

  void add_finite(Binary term, int sign) {
    const Int128 digits = (Int128{term.digits} << (term.exponent & 31)) * (sign * term.sign);
    if (const auto bin = static_cast<unsigned>((term.exponent >> 5) - first_bin_); bin < 2)
        [[likely]] {
      bins_[bin] += digits;
    } else if (digits != 0) {
      add_elsewhere(term.exponent, digits);
    }
  }

  [[nodiscard]] double divided_by(double divisor) const;
  /// Calls `visit(bin, digits)` for the parts of the finite total, each `digits * 2^(32 * bin)`.
  template <class Visit> void for_each_bin(Visit visit) const;

  std::int64_t count = 0;

private:
  struct Rare {
    std::map<int, Int128> bins;
    std::int64_t nans = 0;
    std::int64_t positive_infinities = 0;
    std::int64_t negative_infinities = 0;
  };

  void drop_rare_if_empty();
  void add_nonfinite(double term, int sign);
  void add_elsewhere(int exponent, Int128 digits);
  template <class Number> Number sum() const;

  std::unique_ptr<Rare> rare_;
  std::array<Int128, 2> bins_{};
  int first_bin_ = 0;
};

/// Exact sums of the values and of their squares, so that a variance loses nothing to cancellation.
class Moments {
public:
  template <class T> void add(T term, int sign) {
    count += sign;
    if (!std::isfinite(term)) [[unlikely]] {
      nonfinite_ += sign;
      return;
    }
    const Binary number = Binary::of(term);
    const UInt128 square = UInt128{number.digits} * number.digits;
    sum_.add_finite(number, sign);
    low_squares_.add_finite({static_cast<std::uint64_t>(square), 2 * number.exponent, 1}, sign);
    high_squares_.add_finite(
        {static_cast<std::uint64_t>(square >> 64), 2 * number.exponent + 64, 1}, sign);
  }

  /// Of a sample: NaN for one value. Wider than a double, so that its root is right too.
  [[nodiscard]] long double variance() const;

  std::int64_t count = 0;

private:
  /// The count times the sum of squares, less the square of the sum, rounded only at the end.
  [[nodiscard]] long double spread() const;

  std::int64_t nonfinite_ = 0;
  ExactTotal sum_;
  ExactTotal low_squares_;
  ExactTotal high_squares_;
};

} // namespace tickgraph
