#include "operators/formula/builder.hpp"
#include "operators/formula/checked.hpp"
#include "operators/formula/literals.hpp"
#include "operators/formula/rowwise.hpp"

// The time functions that need no calendar.

namespace tickgraph::formula {
namespace {

using std::int64_t;
using std::string_view;

Int128 nanos_between(Instant start, Instant end) {
  return Int128{end.time_since_epoch().count()} - start.time_since_epoch().count();
}

template <int64_t unit> void add_epoch_unit(FunctionRegistry& registry, string_view name) {
  add_rowwise(registry, fmt::format("epoch{}", name), [](Instant instant) {
    return floor_divide(instant.time_since_epoch().count(), unit);
  });
  add_rowwise(registry, fmt::format("epoch{}ToInstant", name), [](int64_t offset) {
    return Instant(Duration(checked_nanos(Int128{offset} * unit)));
  });
}

/// `diffSeconds` and its kin, of which those below a second count whole units.
void add_difference(FunctionRegistry& registry, string_view name, int64_t unit) {
  const bool whole = unit < nanos_per_second;
  registry.add(name, {Type::Instant, Type::Instant}, whole ? Type::Long : Type::Double,
               [=](const KernelInput& input) {
                 if (whole) {
                   return each_row(input, [unit](Instant start, Instant end) {
                     return checked_nanos(nanos_between(start, end) / unit);
                   });
                 }
                 return each_row(input, [unit](Instant start, Instant end) {
                   return static_cast<double>(nanos_between(start, end)) /
                          static_cast<double>(unit);
                 });
               });
}

void add_epochs(FunctionRegistry& registry) {
  add_epoch_unit<1>(registry, "Nanos");
  add_epoch_unit<1'000>(registry, "Micros");
  add_epoch_unit<1'000'000>(registry, "Millis");
  add_epoch_unit<nanos_per_second>(registry, "Seconds");
  add_rowwise(registry, "epochAutoToInstant", [](int64_t offset) { return guess_epoch(offset); });
  add_rowwise(registry, "epochDays",
              [](Date date) -> int64_t { return date.time_since_epoch().count(); });
  add_rowwise(registry, "epochDaysToLocalDate", [](int64_t days) { return checked_date(days); });
  add_rowwise(registry, ".toNanos", [](Duration length) { return length.count(); });
  add_rowwise(registry, ".toMillis", [](Duration length) { return length.count() / 1'000'000; });
  add_rowwise(registry, ".toSeconds",
              [](Duration length) { return floor_divide(length.count(), nanos_per_second); });
  registry.alias(".toEpochMilli", "epochMillis");
  registry.alias(".getEpochSecond", "epochSeconds");
}

void add_parsers(FunctionRegistry& registry) {
  const auto add = [&](string_view name, auto parse) {
    using Result = decltype(parse(string_view()));
    registry.add(name, {Type::String}, CellOf<Result>::type, [parse](const KernelInput& input) {
      return each_row(input, [parse](std::optional<string_view> text) {
        if (!text) {
          fail(ErrorKind::Evaluation, "cannot parse null; write S == null ? null : ...");
        }
        return parse(*text);
      });
    });
  };
  add("parseInstant", instant_literal);
  add("parseDuration", parse_duration);
  add("parseLocalDate", parse_date);
  add("parseLocalTime", parse_time_of_day);
  registry.add("parsePeriod", {Type::String}, [](Call& call) {
    const Value* text = call.arguments[0]->constant();
    if (text == nullptr || text->is_null()) {
      call.builder.source().fail(
          ErrorKind::TypeMismatch, call.place,
          "a period must be a constant; parseDuration reads days from a column");
    }
    return call.builder.period(text->as_string(), call.place);
  });
}

void add_named_operators(FunctionRegistry& registry) {
  constexpr std::pair<string_view, string_view> operators[] = {{"plus", "+"}, {"minus", "-"}};
  for (const auto& [name, symbol] : operators) {
    registry.add_generic(name, "two values", [written = symbol](Call& call) {
      return call.arguments.size() == 2 ? call.forward(written, call.arguments) : nullptr;
    });
    registry.alias(fmt::format(".{}", name), name);
  }
  add_rowwise(registry, "isBefore",
              [](std::optional<Instant> a, std::optional<Instant> b) { return a && b && *a < *b; });
  add_rowwise(registry, "isAfter",
              [](std::optional<Instant> a, std::optional<Instant> b) { return a && b && *a > *b; });
}

} // namespace

void add_time_functions(FunctionRegistry& registry) {
  registry.add("now", {}, [](Call& call) {
    call.builder.uses().clock = true;
    return call.builder.leaf(Type::Instant, call.place, [](const KernelInput& input) {
      return Chunk::repeat(input.frame.input.now, 1);
    });
  });
  add_epochs(registry);
  add_parsers(registry);
  add_named_operators(registry);
  add_difference(registry, "diffNanos", 1);
  add_difference(registry, "diffMicros", 1'000);
  add_difference(registry, "diffMillis", 1'000'000);
  add_difference(registry, "diffSeconds", nanos_per_second);
  add_difference(registry, "diffMinutes", nanos_per_minute);
  add_difference(registry, "diffHours", nanos_per_hour);
  add_difference(registry, "diffDays", nanos_per_day);
  add_difference(registry, "diffYears365", 365 * nanos_per_day);
  add_difference(registry, "diffYearsAvg", Duration(std::chrono::years(1)).count());
}

} // namespace tickgraph::formula
