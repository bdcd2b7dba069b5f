#include "base/time_zone.hpp"
#include "operators/formula/builder.hpp"
#include "operators/formula/checked.hpp"
#include "operators/formula/literals.hpp"
#include "operators/formula/rowwise.hpp"

// Each field is written once, for a date or a time of day. With an instant and a zone, the call
// becomes one on `toLocalDate` or `toLocalTime`.

namespace tickgraph::formula {
namespace {

namespace chrono = std::chrono;
using std::int32_t;
using std::int64_t;
using std::string_view;

/// Remembers its last offset, which neighbouring rows nearly always share.
class Zone {
public:
  explicit Zone(string_view name) : zone_(TimeZone::parse(name)) {}

  Date date_at(Instant instant) {
    return Date(chrono::days(floor_divide(local_seconds(instant), seconds_per_day)));
  }

  TimeOfDay time_at(Instant instant) {
    return {Duration(floor_modulo(local_seconds(instant), seconds_per_day) * nanos_per_second +
                     floor_modulo(instant.time_since_epoch().count(), nanos_per_second))};
  }

  [[nodiscard]] Instant instant_at(Date date, TimeOfDay time) const {
    const int64_t nanos = time.since_midnight.count();
    const Int128 seconds =
        zone_.to_utc(date.time_since_epoch().count() * seconds_per_day + nanos / nanos_per_second);
    return Instant(Duration(checked_nanos(seconds * nanos_per_second + nanos % nanos_per_second)));
  }

  Instant midnight_before(Instant instant) {
    if (const Date date = date_at(instant); date != last_date_) {
      last_midnight_ = instant_at(date, {});
      last_date_ = date;
    }
    return last_midnight_;
  }

private:
  int64_t local_seconds(Instant instant) {
    const int64_t seconds = floor_divide(instant.time_since_epoch().count(), nanos_per_second);
    if (seconds < span_.begin || seconds >= span_.end) {
      span_ = zone_.span_at(seconds);
    }
    return seconds + span_.offset;
  }

  TimeZone zone_;
  TimeZone::Span span_;
  Date last_date_ = Date::max();
  Instant last_midnight_;
};

chrono::year_month_day civil(Date date) {
  if (date < Date(chrono::year::min() / 1 / 1) || date > Date(chrono::year::max() / 12 / 31)) {
    fail(ErrorKind::Evaluation, "the date is outside the years -32767 to 32767");
  }
  return date;
}

/// A day that the new month lacks becomes its last.
Date add_period(Date date, int64_t months, int64_t days) {
  const chrono::year_month_day start = civil(date);
  const int64_t total = int64_t{int{start.year()}} * 12 + unsigned{start.month()} - 1 + months;
  const auto month =
      chrono::year(checked<std::int16_t>(floor_divide(total, 12), "the year is out of range")) /
      static_cast<int>(floor_modulo(total, 12) + 1);
  const Date moved = month / std::min(start.day(), (month / chrono::last).day());
  return checked_date(moved.time_since_epoch().count() + days);
}

void add_periods(FunctionRegistry& registry, string_view symbol, int sign) {
  registry.add_generic(symbol, "date, period", [sign](Call& call) -> NodePtr {
    if (call.arguments.size() != 2 || call.type(0) != Type::Date || !call.arguments[1]->is_period) {
      return nullptr;
    }
    const Period period = Period::parse(call.arguments[1]->constant()->as_string());
    return call.run(Type::Date, [=](const KernelInput& input) {
      return each_row(input, [=](Date date) {
        return add_period(date, sign * period.months, sign * period.days);
      });
    });
  });
}

/// Lets the function `name`, of what `local` gives, take an instant and a zone.
void add_zoned(FunctionRegistry& registry, string_view name, string_view local) {
  registry.add(name, {Type::Instant, Type::String}, [local](Call& call) {
    return call.forward(call.name, {call.forward(local, call.arguments)});
  });
}

template <class Field>
void add_date_field(FunctionRegistry& registry, string_view name, string_view getter, Field field) {
  add_rowwise(registry, name, field);
  registry.alias(getter, name);
  add_zoned(registry, name, "toLocalDate");
}

/// The `unit`s into the present `cycle`. Nanoseconds come as a long and the rest as an int.
template <int64_t unit, int64_t cycle>
void add_time_field(FunctionRegistry& registry, string_view name, string_view getter = {}) {
  using Result = std::conditional_t<unit == 1, int64_t, int32_t>;
  add_rowwise(registry, name, [](TimeOfDay time) {
    return static_cast<Result>(time.since_midnight.count() % cycle / unit);
  });
  if (!getter.empty()) {
    registry.alias(getter, name);
  }
  add_zoned(registry, name, "toLocalTime");
  if constexpr (cycle == nanos_per_day) {
    add_rowwise(registry, name, [](Instant instant, Zone& zone, bool by_wall_clock) {
      const Duration since = by_wall_clock ? zone.time_at(instant).since_midnight
                                           : instant - zone.midnight_before(instant);
      return static_cast<Result>(since.count() / unit);
    });
  }
}

void add_fields(FunctionRegistry& registry) {
  add_date_field(registry, "year", ".getYear", [](Date date) { return int{civil(date).year()}; });
  add_date_field(registry, "monthOfYear", ".getMonthValue",
                 [](Date date) { return static_cast<int32_t>(unsigned{civil(date).month()}); });
  add_date_field(registry, "dayOfMonth", ".getDayOfMonth",
                 [](Date date) { return static_cast<int32_t>(unsigned{civil(date).day()}); });
  add_date_field(registry, "dayOfYear", ".getDayOfYear", [](Date date) {
    return static_cast<int32_t>((date - Date(civil(date).year() / 1 / 1)).count() + 1);
  });
  add_date_field(registry, "dayOfWeek", ".getDayOfWeek",
                 [](Date date) { return day_names[chrono::weekday(date).iso_encoding() - 1]; });
  add_rowwise(registry, "dayOfWeekValue",
              [](Date date) { return static_cast<int32_t>(chrono::weekday(date).iso_encoding()); });
  add_zoned(registry, "dayOfWeekValue", "toLocalDate");
  add_rowwise(registry, "formatDate", [](Date date) { return to_string(date); });
  add_zoned(registry, "formatDate", "toLocalDate");

  add_time_field<nanos_per_hour, nanos_per_day>(registry, "hourOfDay", ".getHour");
  add_time_field<nanos_per_minute, nanos_per_day>(registry, "minuteOfDay");
  add_time_field<nanos_per_second, nanos_per_day>(registry, "secondOfDay");
  add_time_field<1'000'000, nanos_per_day>(registry, "millisOfDay");
  add_time_field<1, nanos_per_day>(registry, "nanosOfDay");
  add_time_field<nanos_per_minute, nanos_per_hour>(registry, "minuteOfHour", ".getMinute");
  add_time_field<nanos_per_second, nanos_per_minute>(registry, "secondOfMinute", ".getSecond");
  add_time_field<1'000'000, nanos_per_second>(registry, "millisOfSecond");
  add_time_field<1, nanos_per_second>(registry, "nanosOfSecond");
}

/// With no zone these use UTC, so that a result does not depend on the machine.
void add_zones(FunctionRegistry& registry) {
  registry.add("timeZone", {}, [](Call& call) { return call.constant("UTC"); });
  registry.add("timeZone", RowwiseOf<bool (*)(Zone&)>::parameters(), Type::String,
               [](const KernelInput& input) {
                 return each_row(input, [](string_view name) {
                   TimeZone::parse(name);
                   return name;
                 });
               });
  registry.alias("parseTimeZone", "timeZone");
  constexpr std::pair<string_view, string_view> of_now[] = {{"today", "formatDate"},
                                                            {"todayLocalDate", "toLocalDate"}};
  for (const auto& [name, function] : of_now) {
    const Binder bind = [of = function](Call& call) {
      return call.forward(of, {call.forward("now", {}), call.forward("timeZone", call.arguments)});
    };
    registry.add(name, {}, bind);
    registry.add(name, {Type::String}, bind);
  }
  for (const string_view name : {"toZonedDateTime", "parseZonedDateTime", ".atZone"}) {
    registry.add_generic(name, "", [](Call& call) -> NodePtr {
      call.builder.source().fail(ErrorKind::TypeMismatch, call.place,
                                 "there is no ZonedDateTime type; keep the instant, and give the "
                                 "zone to functions such as toLocalDate and hourOfDay");
    });
  }
}

} // namespace

void add_calendar_functions(FunctionRegistry& registry) {
  add_rowwise(registry, "toLocalDate",
              [](Instant instant, Zone& zone) { return zone.date_at(instant); });
  add_rowwise(registry, "toLocalTime",
              [](Instant instant, Zone& zone) { return zone.time_at(instant); });
  add_rowwise(registry, "toInstant",
              [](Date date, TimeOfDay time, Zone& zone) { return zone.instant_at(date, time); });
  add_rowwise(registry, "atMidnight",
              [](Instant instant, Zone& zone) { return zone.midnight_before(instant); });
  add_periods(registry, "+", 1);
  add_periods(registry, "-", -1);
  add_fields(registry);
  add_zones(registry);
}

} // namespace tickgraph::formula
