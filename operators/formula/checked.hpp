#pragma once

#include "base/errors.hpp"
#include "base/time_fields.hpp"

#include <tickgraph/time.hpp>

// Row functions compute in a wider integer, and narrow through these.

namespace tickgraph::formula {

template <class T> T checked(Int128 number, const char* problem) {
  if (number != static_cast<T>(number)) {
    fail(ErrorKind::Evaluation, "{}", problem);
  }
  return static_cast<T>(number);
}

template <class T> T checked_integer(Int128 number) {
  return checked<T>(number, sizeof(T) < sizeof(std::int64_t)
                                ? "the result overflows its type; cast an argument to long"
                                : "the result overflows long; cast an argument to double");
}

inline constexpr const char* time_out_of_range =
    "the time is out of range; instants span the years 1678 to 2261, and durations 292 years";

inline std::int64_t checked_nanos(Int128 nanos) {
  return checked<std::int64_t>(nanos, time_out_of_range);
}

inline Date checked_date(std::int64_t days) {
  return Date(std::chrono::days(checked<std::int32_t>(days, "the date is out of range")));
}

} // namespace tickgraph::formula
