#pragma once

#include <chrono>
#include <compare>
#include <string>
#include <string_view>

namespace tickgraph {

using Duration = std::chrono::nanoseconds;
/// Nanoseconds since the epoch in UTC, which spans the years 1678 to 2261.
using Instant = std::chrono::sys_time<Duration>;
using Date = std::chrono::sys_days;

struct TimeOfDay {
  Duration since_midnight{};
  bool operator==(const TimeOfDay&) const = default;
};

// The parsers throw `ErrorKind::InvalidArgument`, quoting the text and showing the expected form.

/// `2024-01-02T14:30:00Z`, with an offset, or with a zone name or alias after a space.
Instant parse_instant(std::string_view text);
/// ISO 8601 (`PT0.5S`, `PT01:30:00`), or a number with a unit (`10ms`; ns, us, ms, s, m, h, d).
Duration parse_duration(std::string_view text);
/// `2024-01-02`.
Date parse_date(std::string_view text);
/// `09:30`, `09:30:00` or `09:30:00.25`.
TimeOfDay parse_time_of_day(std::string_view text);

// ISO 8601, with as many groups of three fraction digits as the value needs. Instants are in UTC.
std::string to_string(Instant instant);
std::string to_string(Duration duration);
std::string to_string(Date date);
std::string to_string(TimeOfDay time);

} // namespace tickgraph
