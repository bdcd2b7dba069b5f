#include "base/time_zone.hpp"

#include <tickgraph/error.hpp>
#include <tickgraph/time.hpp>

#include <doctest/doctest.h>

namespace tickgraph {
namespace {

struct Example {
  std::string text;
  /// The value written back, or part of the error.
  std::string expected;
};

template <class Parse> void check_values(Parse parse, std::initializer_list<Example> examples) {
  for (const Example& example : examples) {
    INFO(example.text);
    CHECK(to_string(parse(example.text)) == example.expected);
    CHECK(to_string(parse(example.expected)) == example.expected);
  }
}

template <class Parse> void check_errors(Parse parse, std::initializer_list<Example> examples) {
  for (const Example& example : examples) {
    INFO(example.text);
    CHECK_THROWS_WITH_AS(parse(example.text), doctest::Contains(example.expected.c_str()), Error);
  }
}

TEST_CASE("instants") {
  CHECK(parse_instant("2024-01-02T14:30:00Z").time_since_epoch().count() ==
        1'704'205'800'000'000'000);
  check_values(parse_instant,
               {{"2024-01-02T09:30:00 ET", "2024-01-02T14:30:00Z"},
                {"2024-07-02 09:30 America/New_York", "2024-07-02T13:30:00Z"},
                {"2024-01-02T09:30:00.5+05:30", "2024-01-02T04:00:00.500Z"},
                {"2024-01-02T09:30:00.000001-0800", "2024-01-02T17:30:00.000001Z"},
                {"2024-01-02 09:30:00+00", "2024-01-02T09:30:00Z"},
                {"2024-01-02 JP", "2024-01-01T15:00:00Z"},
                {"2024-03-10T02:30 ET", "2024-03-10T07:30:00Z"},
                {"2024-11-03T01:30 ET", "2024-11-03T05:30:00Z"},
                {"1969-12-31T23:59:59.999999999 UTC", "1969-12-31T23:59:59.999999999Z"},
                {"2262-04-11T23:47:16.854775807Z", "2262-04-11T23:47:16.854775807Z"},
                {"1677-09-21T00:12:43.145224192Z", "1677-09-21T00:12:43.145224192Z"}});
  check_errors(parse_instant, {{"2024-01-02T09:30:00", "has no time zone"},
                               {"2024-01-02", "has no time zone"},
                               {"2024-01-02T09:30 Mars", "unknown time zone 'Mars'"},
                               {"2024-01-02T09:30 ../UTC", "unknown time zone"},
                               {"2024-02-30T09:30Z", "is not an instant"},
                               {"2024-01-02T24:00Z", "is not an instant"},
                               {"2024-01-02T09:30:00.0123456789Z", "is not an instant"},
                               {"", "is not an instant"},
                               {"2262-04-11T23:47:16.854775808Z", "out of range"},
                               {"1677-09-21T00:12:43.145224191Z", "out of range"}});
}

TEST_CASE("durations") {
  CHECK(parse_duration("10ms").count() == 10'000'000);
  check_values(parse_duration, {{"PT0.5S", "PT0.500S"},
                                {"PT01:30:00", "PT1H30M"},
                                {"-PT5M", "-PT5M"},
                                {"PT-5M", "-PT5M"},
                                {"P1DT1S", "PT24H1S"},
                                {"P1W", "PT168H"},
                                {"1.5m", "PT1M30S"},
                                {"2d", "PT48H"},
                                {"3us", "PT0.000003S"},
                                {"0s", "PT0S"},
                                {"-9223372036854775808ns", "-PT2562047H47M16.854775808S"}});
  check_errors(parse_duration, {{"10", "is not a duration"},
                                {"P", "is not a duration"},
                                {"PT", "is not a duration"},
                                {"P1M", "is not a duration"},
                                {"PT1S1H", "is not a duration"},
                                {"0.5ns", "is not a duration"},
                                {"--1s", "is not a duration"},
                                {"9223372036854775808ns", "out of range"}});
}

TEST_CASE("dates and times of day") {
  CHECK(parse_date("1970-01-03").time_since_epoch().count() == 2);
  check_values(parse_date, {{"2024-02-29", "2024-02-29"}, {"0001-01-01", "0001-01-01"}});
  check_errors(parse_date, {{"2023-02-29", "is not a date"}, {"2024-1-2", "is not a date"}});
  check_values(parse_time_of_day, {{"9:30", "09:30:00"}, {"23:59:59.25", "23:59:59.250"}});
  check_errors(parse_time_of_day, {{"24:00", "is not a time"}, {"09:60", "is not a time"}});
}

TEST_CASE("a zone's span ends where its offset changes") {
  const TimeZone::Span winter = TimeZone::parse("ET").span_at(1'704'205'800);
  CHECK(winter.offset == -5 * 3600);
  CHECK(winter.begin == 1'699'164'000);
  CHECK(winter.end == 1'710'054'000);
  CHECK(TimeZone::parse("ET").span_at(winter.end).offset == -4 * 3600);
  const auto july_2200 = parse_instant("2200-07-01T00:00Z").time_since_epoch().count();
  CHECK(TimeZone::parse("ET").span_at(july_2200 / 1'000'000'000).offset == -4 * 3600);
  CHECK(TimeZone::parse("UTC-4").span_at(0).offset == -4 * 3600);
}

} // namespace
} // namespace tickgraph
