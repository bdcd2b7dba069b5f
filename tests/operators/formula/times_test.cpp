#include "tests/operators/formula/examples.hpp"

#include <doctest/doctest.h>

namespace tickgraph::test {
namespace {

TEST_CASE("time arithmetic") {
  check_values({
      {"T + SECOND", "instant: 2024-03-10T16:30:46.123456789Z, 2024-01-01T02:00:01Z, "
                     "1970-01-01T00:00:00.500Z, null"},
      {"Span + T - T", "long: 90000000000, -1000000, 0, null"},
      {"'2024-03-10T12:00 ET' - 'P1D'", "instant: 2024-03-09T16:00:00Z"},
      {"minus(plus(T, 'PT1S'), T)", "long: 1000000000, 1000000000, 1000000000, null"},
      {"2 * Span - -Span / 2", "duration: PT3M45S, -PT0.002500S, PT0S, null"},
      {"Day + 'P1M'", "date: 2024-02-29, 2024-01-31, 1970-01-28, null"},
      {"Day.minus(parsePeriod(`P1Y1W`))", "date: 2023-01-24, 2022-12-24, 1968-12-21, null"},
      {"lowerBin(T, MINUTE)",
       "instant: 2024-03-10T16:30:00Z, 2024-01-01T02:00:00Z, 1969-12-31T23:59:00Z, null"},
      {"upperBin(T, 'PT1H')",
       "instant: 2024-03-10T17:00:00Z, 2024-01-01T02:00:00Z, 1970-01-01T00:00:00Z, null"},
      {"lowerBin(T, 'P1D', 'PT5H')",
       "instant: 2024-03-10T05:00:00Z, 2023-12-31T05:00:00Z, 1969-12-31T05:00:00Z, null"},
      {"diffNanos(T, T + 1500)", "long: 1500, 1500, 1500, null"},
      {"diffMicros(now(), now() - 1500)", "long: -1"},
      {"diffMillis(T, T + Span)", "long: 90000, -1, 0, null"},
      {"diffSeconds(T, T + Span)", "double: 90.0, -0.001, 0.0, null"},
      {"diffMinutes(now(), now() + 'PT90S')", "double: 1.5"},
      {"diffHours(now(), now() + DAY) + diffDays(now(), now() + WEEK)", "double: 31.0"},
      {"diffYears365(now(), now() + YEAR_365) + diffYearsAvg(now(), now() + YEAR_AVG)",
       "double: 2.0"},
      {"isBefore(T, '2024-02-01T00:00Z')", "bool: false, true, true, false"},
      {"isAfter(T, '2024-02-01T00:00Z')", "bool: true, false, false, false"},
      {"inRange(T, '2024-01-01T02:00Z', now())", "bool: true, true, false, false"},
  });
  check_errors(ErrorKind::Evaluation, {{"T + Long.MAX_VALUE", "1678 to 2261"},
                                       {"Span / 0", "divided by 0"},
                                       {"Day + 'P99999Y'", "out of range"}});
  check_errors(ErrorKind::InvalidArgument, {{"T + 'P1M'", "no fixed length"}});
  check_errors(ErrorKind::TypeMismatch, {{"T + T", "instant and instant"},
                                         {"T + 1.5", "instant and double"},
                                         {"parsePeriod(S)", "must be a constant"}});
}

TEST_CASE("epochs") {
  check_values({
      {"epochNanos(T)", "long: 1710088245123456789, 1704074400000000000, -500000000, null"},
      {"epochMicros(T)", "long: 1710088245123456, 1704074400000000, -500000, null"},
      {"epochMillis(T)", "long: 1710088245123, 1704074400000, -500, null"},
      {"epochSeconds(T)", "long: 1710088245, 1704074400, -1, null"},
      {"now().toEpochMilli() / now().getEpochSecond()", "double: 1000.0"},
      {"epochNanosToInstant(1)", "instant: 1970-01-01T00:00:00.000000001Z"},
      {"epochMicrosToInstant(1)", "instant: 1970-01-01T00:00:00.000001Z"},
      {"epochMillisToInstant(-1)", "instant: 1969-12-31T23:59:59.999Z"},
      {"epochSecondsToInstant(NULL_LONG)", "instant: null"},
      {"epochAutoToInstant(1704074400000)", "instant: 2024-01-01T02:00:00Z"},
      {"epochDaysToLocalDate(I)", "date: 1970-01-08, 1969-12-25, 1970-01-01, null"},
      {"epochDays(Day)", "long: 19753, 19722, -4, null"},
      {"Span.toNanos() + Span.toMillis() + Span.toSeconds()",
       "long: 90000090090, -1000002, 0, null"},
  });
  check_errors(ErrorKind::Evaluation, {{"epochSecondsToInstant(L)", "out of range"},
                                       {"year(epochDaysToLocalDate(Big))", "outside the years"}});
}

TEST_CASE("the calendar") {
  check_values({
      {"toLocalDate(T, 'ET')", "date: 2024-03-10, 2023-12-31, 1969-12-31, null"},
      {"toLocalTime(T, Zone)", "time: 12:30:45.123456789, 11:00:00, 05:29:59.500, null"},
      {"formatDate(T, timeZone(`JP`))", "string: 2024-03-11, 2024-01-01, 1970-01-01, null"},
      {"year(T, 'ET')", "int: 2024, 2023, 1969, null"},
      {"monthOfYear(T, 'ET')", "int: 3, 12, 12, null"},
      {"dayOfMonth(T, 'UTC')", "int: 10, 1, 31, null"},
      {"dayOfYear(T, 'ET')", "int: 70, 365, 365, null"},
      {"dayOfWeek(T, 'UTC')", "string: SUNDAY, MONDAY, WEDNESDAY, null"},
      {"dayOfWeekValue(Day)", "int: 3, 7, 7, null"},
      {"Day.getDayOfWeek() == DayOfWeek.SUNDAY", "bool: false, true, true, false"},
      {"Day.getYear()", "int: 2024, 2023, 1969, null"},
      {"hourOfDay(T, 'ET', true)", "int: 12, 21, 18, null"},
      {"hourOfDay(T, 'ET', false)", "int: 11, 21, 18, null"},
      {"hourOfDay('2024-11-03T23:30 ET', 'ET', false)", "int: 24"},
      {"minuteOfDay(T, 'ET')", "int: 750, 1260, 1139, null"},
      {"secondOfDay(T, 'UTC', false)", "int: 59445, 7200, 86399, null"},
      {"millisOfDay('00:00:01.5')", "int: 1500"},
      {"nanosOfDay(T, 'UTC', true)", "long: 59445123456789, 7200000000000, 86399500000000, null"},
      {"minuteOfHour(T, Zone)", "int: 30, 0, 29, null"},
      {"secondOfMinute(T, 'ET')", "int: 45, 0, 59, null"},
      {"millisOfSecond(T, 'ET')", "int: 123, 0, 500, null"},
      {"nanosOfSecond(T, 'ET')", "long: 123456789, 0, 500000000, null"},
      {"atMidnight(T, 'ET')",
       "instant: 2024-03-10T05:00:00Z, 2023-12-31T05:00:00Z, 1969-12-31T05:00:00Z, null"},
      {"toInstant(Day, '09:30', Zone)",
       "instant: 2024-01-31T14:30:00Z, 2023-12-31T00:30:00Z, 1969-12-28T04:00:00Z, null"},
      {"now()", "instant: 2024-06-01T02:00:00Z"},
      {"today()", "string: 2024-06-01"},
      {"todayLocalDate('ET')", "date: 2024-05-31"},
  });
  check_errors(ErrorKind::InvalidArgument, {{"year(T, `Mars`)", "unknown time zone 'Mars'"},
                                            {"parseTimeZone(`Mars`)", "unknown time zone"}});
  check_errors(ErrorKind::Evaluation, {{"year(T, S)", "unknown time zone 'Apple'"}});
  check_errors(ErrorKind::TypeMismatch, {{"toZonedDateTime(T, 'ET')", "no ZonedDateTime"}});
}

TEST_CASE("parsing times") {
  check_values({
      {"parseInstant(from)", "instant: 2024-01-01T02:00:00Z"},
      {"parseDuration(`PT1M`)", "duration: PT1M"},
      {"parseLocalDate(`2024-01-02`)", "date: 2024-01-02"},
      {"parseLocalTime(`09:30`)", "time: 09:30:00"},
  });
  check_errors(ErrorKind::Evaluation, {{"parseInstant(S)", "'Apple' is not an instant"},
                                       {"parseLocalDate((String) null)", "cannot parse null"}});
}

} // namespace
} // namespace tickgraph::test
