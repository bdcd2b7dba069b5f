#include "base/errors.hpp"
#include "base/time_fields.hpp"
#include "base/time_zone.hpp"

#include <tickgraph/time.hpp>

#include <fmt/compile.h>

#include <span>

namespace tickgraph {
namespace {

struct Unit {
  std::string_view name;
  std::int64_t nanos;
};

constexpr Unit short_units[] = {{"ns", 1},
                                {"us", 1'000},
                                {"ms", 1'000'000},
                                {"s", nanos_per_second},
                                {"m", nanos_per_minute},
                                {"h", nanos_per_hour},
                                {"d", nanos_per_day}};
constexpr Unit iso_date_units[] = {{"W", 7 * nanos_per_day}, {"D", nanos_per_day}};
constexpr Unit iso_time_units[] = {
    {"H", nanos_per_hour}, {"M", nanos_per_minute}, {"S", nanos_per_second}};

/// Enough for any long, and few enough that no product leaves `Int128`.
constexpr int most_digits = 22;

void require_form(bool good, std::string_view text, std::string_view what, std::string_view form) {
  if (!good) {
    fail(ErrorKind::InvalidArgument, "'{}' is not {}; write it like {}", text, what, form);
  }
}

Duration within_range(Int128 nanos, std::string_view text, std::string_view range) {
  if (nanos != static_cast<std::int64_t>(nanos)) {
    fail(ErrorKind::InvalidArgument, "'{}' is out of range; {}", text, range);
  }
  return Duration(static_cast<std::int64_t>(nanos));
}

Date scan_date(TimeScanner& scanner) {
  const std::chrono::year year(static_cast<int>(scanner.digits(4, 4)));
  scanner.require(scanner.take("-"));
  const std::chrono::month month(static_cast<unsigned>(scanner.field(13)));
  scanner.require(scanner.take("-"));
  const auto date = year / month / static_cast<int>(scanner.field(32));
  scanner.require(date.ok());
  return scanner.is_good() ? Date(date) : Date();
}

/// What follows the hours: `:mm`, `:mm:ss` or `:mm:ss.fff`.
std::int64_t scan_minutes(TimeScanner& scanner) {
  scanner.require(scanner.take(":"));
  std::int64_t nanos = scanner.field(60) * nanos_per_minute;
  if (scanner.take(":")) {
    nanos += scanner.field(60) * nanos_per_second;
    nanos += scanner.fraction();
  }
  return nanos;
}

/// A number and one of `units`, which then keeps only those after it.
Int128 scan_amount(TimeScanner& scanner, std::span<const Unit>& units) {
  const int sign = scanner.sign();
  const Int128 whole = scanner.digits(1, most_digits);
  const Int128 billionths = scanner.fraction();
  while (!units.empty()) {
    const Unit unit = units.front();
    units = units.subspan(1);
    if (scanner.take(unit.name)) {
      scanner.require(billionths * unit.nanos % nanos_per_second == 0);
      return sign * (whole * unit.nanos + billionths * unit.nanos / nanos_per_second);
    }
  }
  scanner.require(false);
  return 0;
}

/// What follows the `P` of an ISO duration.
Int128 scan_iso_duration(TimeScanner& scanner) {
  Int128 nanos = 0;
  std::span<const Unit> units = iso_date_units;
  while (scanner.is_good() && !scanner.take("T")) {
    nanos += scan_amount(scanner, units);
    if (scanner.is_done()) {
      return nanos;
    }
  }
  if (scanner.rest().find(':') != std::string_view::npos) {
    const int sign = scanner.sign();
    const Int128 hours = scanner.digits(1, most_digits);
    return nanos + sign * (hours * nanos_per_hour + scan_minutes(scanner));
  }
  units = iso_time_units;
  do {
    nanos += scan_amount(scanner, units);
  } while (scanner.is_good() && !scanner.is_done());
  return nanos;
}

std::string fraction_text(std::int64_t nanos) {
  std::string text = fmt::format(FMT_COMPILE(".{:09}"), nanos);
  while (text.ends_with("000")) {
    text.resize(text.size() - 3);
  }
  return nanos == 0 ? "" : text;
}

} // namespace

std::int64_t scan_time(TimeScanner& scanner) {
  const std::int64_t hours = scanner.field(24, 1);
  return hours * nanos_per_hour + scan_minutes(scanner);
}

Instant parse_instant(std::string_view text) {
  TimeScanner scanner(text);
  const std::int64_t days = scan_date(scanner).time_since_epoch().count();
  const bool has_time = scanner.take("T") || (scanner.take(" ") && scanner.at_digit());
  const std::int64_t time = has_time ? scan_time(scanner) : 0;
  require_form(scanner.is_good() && !scanner.at_digit() &&
                   (has_time || scanner.is_done() || text[10] == ' '),
               text, "an instant", "2024-01-02T14:30:00Z or 2024-01-02T09:30:00 ET");
  if (scanner.is_done()) {
    fail(ErrorKind::InvalidArgument,
         "'{}' has no time zone; write it like 2024-01-02T14:30:00Z or 2024-01-02T09:30:00 ET",
         text);
  }
  scanner.take(" ");
  const Int128 seconds =
      TimeZone::parse(scanner.rest()).to_utc(days * seconds_per_day + time / nanos_per_second);
  return Instant(within_range(seconds * nanos_per_second + time % nanos_per_second, text,
                              "instants span the years 1678 to 2261"));
}

Duration parse_duration(std::string_view text) {
  TimeScanner scanner(text);
  const int sign = scanner.sign();
  Int128 nanos = 0;
  if (scanner.take("P")) {
    nanos = scan_iso_duration(scanner);
  } else {
    std::span<const Unit> units = short_units;
    scanner.require(scanner.at_digit());
    nanos = scan_amount(scanner, units);
  }
  require_form(scanner.is_done(), text, "a duration",
               "PT0.5S, PT01:30:00 or 10ms (the units are ns, us, ms, s, m, h and d)");
  return within_range(sign * nanos, text, "a duration is at most 292 years");
}

Date parse_date(std::string_view text) {
  TimeScanner scanner(text);
  const Date date = scan_date(scanner);
  require_form(scanner.is_done(), text, "a date", "2024-01-02");
  return date;
}

TimeOfDay parse_time_of_day(std::string_view text) {
  TimeScanner scanner(text);
  const std::int64_t nanos = scan_time(scanner);
  require_form(scanner.is_done(), text, "a time of day", "09:30, 09:30:00 or 09:30:00.25");
  return {Duration(nanos)};
}

std::string to_string(Instant instant) {
  const std::int64_t nanos = instant.time_since_epoch().count();
  return fmt::format(FMT_COMPILE("{}T{}Z"),
                     to_string(Date(std::chrono::days(floor_divide(nanos, nanos_per_day)))),
                     to_string(TimeOfDay{Duration(floor_modulo(nanos, nanos_per_day))}));
}

std::string to_string(Duration duration) {
  const bool negative = duration.count() < 0;
  const Int128 size = Int128{duration.count()} * (negative ? -1 : 1);
  const auto hours = static_cast<std::int64_t>(size / nanos_per_hour);
  const auto minutes = static_cast<std::int64_t>(size / nanos_per_minute % 60);
  const auto nanos = static_cast<std::int64_t>(size % nanos_per_minute);
  std::string text = negative ? "-PT" : "PT";
  text += hours != 0 ? fmt::format("{}H", hours) : "";
  text += minutes != 0 ? fmt::format("{}M", minutes) : "";
  if (nanos != 0 || size == 0) {
    text += fmt::format("{}{}S", nanos / nanos_per_second, fraction_text(nanos % nanos_per_second));
  }
  return text;
}

std::string to_string(Date date) {
  // A date column reaches years that std::chrono::year cannot hold, but the calendar repeats.
  constexpr std::int64_t days_in_400_years = 146'097;
  const std::int64_t days = date.time_since_epoch().count();
  const std::chrono::year_month_day day = Date(std::chrono::days(days % days_in_400_years));
  const std::int64_t year = int{day.year()} + days / days_in_400_years * 400;
  return fmt::format(FMT_COMPILE("{}{:04}-{:02}-{:02}"), year < 0 ? "-" : "", std::abs(year),
                     unsigned{day.month()}, unsigned{day.day()});
}

std::string to_string(TimeOfDay time) {
  const std::int64_t nanos = time.since_midnight.count();
  return fmt::format(FMT_COMPILE("{:02}:{:02}:{:02}{}"), nanos / nanos_per_hour,
                     nanos / nanos_per_minute % 60, nanos / nanos_per_second % 60,
                     fraction_text(nanos % nanos_per_second));
}

} // namespace tickgraph
