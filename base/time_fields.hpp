#pragma once

#include "base/bits.hpp"

#include <cstdint>
#include <string_view>

namespace tickgraph {

inline constexpr std::int64_t seconds_per_day = 86'400;
inline constexpr std::int64_t nanos_per_second = 1'000'000'000;
inline constexpr std::int64_t nanos_per_minute = 60 * nanos_per_second;
inline constexpr std::int64_t nanos_per_hour = 60 * nanos_per_minute;
inline constexpr std::int64_t nanos_per_day = 24 * nanos_per_hour;

/// Rounds down, as times before the epoch need. `unit` is positive.
constexpr std::int64_t floor_divide(std::int64_t value, std::int64_t unit) {
  return value / unit - (value % unit < 0 ? 1 : 0);
}

constexpr std::int64_t floor_modulo(std::int64_t value, std::int64_t unit) {
  return value % unit + (value % unit < 0 ? unit : 0);
}

/// Reads the fields of a time from left to right. A field that is missing spoils the whole text.
class TimeScanner {
public:
  explicit TimeScanner(std::string_view text) : rest_(text) {}

  [[nodiscard]] std::string_view rest() const { return rest_; }
  [[nodiscard]] bool is_good() const { return good_; }
  [[nodiscard]] bool is_done() const { return good_ && rest_.empty(); }
  [[nodiscard]] bool at_digit() const {
    return !rest_.empty() && rest_[0] >= '0' && rest_[0] <= '9';
  }

  void require(bool condition) { good_ = good_ && condition; }

  bool take(std::string_view word) {
    const bool found = rest_.starts_with(word);
    rest_.remove_prefix(found ? word.size() : 0);
    return found;
  }

  /// An optional sign, as 1 or -1.
  int sign() { return !take("+") && take("-") ? -1 : 1; }

  Int128 digits(int fewest, int most) {
    Int128 value = 0;
    int count = 0;
    for (; count < most && at_digit(); ++count) {
      value = value * 10 + (rest_[0] - '0');
      rest_.remove_prefix(1);
    }
    require(count >= fewest);
    return value;
  }

  /// Up to two digits, whose value is below `limit`.
  std::int64_t field(int limit, int fewest_digits = 2) {
    const auto value = static_cast<std::int64_t>(digits(fewest_digits, 2));
    require(value < limit);
    return value;
  }

  /// An optional point and up to nine digits, in billionths.
  std::int64_t fraction() {
    if (!take(".")) {
      return 0;
    }
    const std::size_t before = rest_.size();
    auto value = static_cast<std::int64_t>(digits(1, 9));
    for (std::size_t place = before - rest_.size(); place < 9; ++place) {
      value *= 10;
    }
    return value;
  }

private:
  std::string_view rest_;
  bool good_ = true;
};

/// `9:30`, `09:30:00` or `09:30:00.25`, in nanoseconds since midnight.
std::int64_t scan_time(TimeScanner& scanner);

} // namespace tickgraph
