#include "operators/formula/literals.hpp"

#include "base/errors.hpp"
#include "base/time_fields.hpp"
#include "base/time_zone.hpp"
#include "operators/formula/text.hpp"

#include <algorithm>
#include <charconv>
#include <limits>
#include <numbers>

namespace tickgraph::formula {
namespace {

constexpr std::string_view decimal_digits = "0123456789";

template <class T, class... Base> T read_number(std::string_view digits, Base... base) {
  T number{};
  const auto [end, problem] = std::from_chars(digits.begin(), digits.end(), number, base...);
  if (problem == std::errc::result_out_of_range) {
    fail(ErrorKind::InvalidArgument, "this number is out of range");
  }
  if (problem != std::errc() || end != digits.end()) {
    fail(ErrorKind::InvalidArgument, "this is not a number");
  }
  return number;
}

bool take_suffix(std::string& digits, char suffix) {
  const bool found = digits.back() == suffix;
  digits.resize(digits.size() - (found ? 1 : 0));
  return found;
}

Value integer_literal(std::string digits, int base, bool negative) {
  const bool is_long = take_suffix(digits, 'l');
  if (base == 10 && digits.size() > 1 && digits[0] == '0' &&
      decimal_digits.find(digits[1]) != std::string_view::npos) {
    fail(ErrorKind::InvalidArgument, "a leading zero would mean octal in Java; leave it out");
  }
  std::string text = negative ? "-" : "";
  text.append(digits, base == 10 ? 0 : 2);
  // Hexadecimal and binary spell bits, so they may set the sign bit.
  const auto number = base == 10 || negative
                          ? read_number<std::int64_t>(text, base)
                          : static_cast<std::int64_t>(read_number<std::uint64_t>(text, base));
  const auto narrow = static_cast<std::int32_t>(number);
  return is_long || narrow != number ? Value(number) : Value(narrow);
}

/// The four digits after `\u`.
char32_t take_utf16_unit(std::string_view& text) {
  if (text.size() < 4 ||
      text.substr(0, 4).find_first_not_of("0123456789abcdefABCDEF") != std::string_view::npos) {
    fail(ErrorKind::InvalidArgument, "\\u needs four hexadecimal digits");
  }
  const auto unit = read_number<std::uint32_t>(text.substr(0, 4), 16);
  text.remove_prefix(4);
  return unit;
}

char32_t take_unicode_escape(std::string_view& text) {
  const char32_t high = take_utf16_unit(text);
  if (high < 0xD800 || high > 0xDFFF) {
    return high;
  }
  if (high < 0xDC00 && text.starts_with("\\u")) {
    text.remove_prefix(2);
    if (const char32_t low = take_utf16_unit(text); low >= 0xDC00 && low <= 0xDFFF) {
      return 0x10000 + ((high - 0xD800) << 10) + (low - 0xDC00);
    }
  }
  fail(ErrorKind::InvalidArgument, "this \\u escape is half of a surrogate pair");
}

char32_t take_escape(std::string_view& text) {
  constexpr std::string_view written = "ntrbf\\\"'`";
  constexpr std::string_view meant = "\n\t\r\b\f\\\"'`";
  const char letter = text[0];
  text.remove_prefix(1);
  if (letter == 'u') {
    return take_unicode_escape(text);
  }
  if (written.find(letter) == std::string_view::npos) {
    fail(ErrorKind::InvalidArgument, "unknown escape '\\{}'; write a backslash as \\\\", letter);
  }
  return static_cast<char32_t>(meant[written.find(letter)]);
}

std::string_view without_sign(std::string_view text) {
  return text.substr(text.starts_with('-') ? 1 : 0);
}

bool is_integer_text(std::string_view text) {
  const std::string_view digits = without_sign(text);
  return !digits.empty() && digits.find_first_not_of(decimal_digits) == std::string_view::npos;
}

template <class T> void add_limits(Params& constants, const char* name, const char* java_class) {
  using Limits = std::numeric_limits<T>;
  const auto add = [&](std::string_view form, const char* word, Value value) {
    constants.emplace(fmt::format(fmt::runtime(form), word), std::move(value));
  };
  add("NULL_{}", name, Value::null(Value(T{}).type()));
  add("{}.MAX_VALUE", java_class, Limits::max());
  if constexpr (Limits::is_integer) {
    add("{}.MIN_VALUE", java_class, Limits::min());
    // As in Deephaven, which keeps the least value for null.
    add("MIN_{}", name, static_cast<T>(-Limits::max()));
    add("MAX_{}", name, Limits::max());
  } else {
    add("{}.MIN_VALUE", java_class, Limits::denorm_min());
    add("{}.NaN", java_class, Limits::quiet_NaN());
    add("{}.POSITIVE_INFINITY", java_class, Limits::infinity());
    add("{}.NEGATIVE_INFINITY", java_class, -Limits::infinity());
    add("NAN_{}", name, Limits::quiet_NaN());
    add("POS_INFINITY_{}", name, Limits::infinity());
    add("NEG_INFINITY_{}", name, -Limits::infinity());
  }
}

Params make_named_constants() {
  Params constants{{"NULL_BOOLEAN", Value::null(Type::Bool)},
                   {"NULL_CHAR", Value::null(Type::Char)},
                   {"NaN", std::numeric_limits<double>::quiet_NaN()},
                   {"Math.PI", std::numbers::pi},
                   {"Math.E", std::numbers::e},
                   {"MICRO", nanos_per_second / 1'000'000},
                   {"MILLI", nanos_per_second / 1'000},
                   {"SECOND", nanos_per_second},
                   {"MINUTE", nanos_per_minute},
                   {"HOUR", nanos_per_hour},
                   {"DAY", nanos_per_day},
                   {"WEEK", 7 * nanos_per_day},
                   {"YEAR_365", 365 * nanos_per_day},
                   {"YEAR_AVG", Duration(std::chrono::years(1)).count()}};
  add_limits<std::int8_t>(constants, "BYTE", "Byte");
  add_limits<std::int16_t>(constants, "SHORT", "Short");
  add_limits<std::int32_t>(constants, "INT", "Integer");
  add_limits<std::int64_t>(constants, "LONG", "Long");
  add_limits<float>(constants, "FLOAT", "Float");
  add_limits<double>(constants, "DOUBLE", "Double");
  for (const std::string_view day : day_names) {
    constants.emplace(fmt::format("DayOfWeek.{}", day), day);
  }
  return constants;
}

} // namespace

Period Period::parse(std::string_view text) {
  constexpr std::pair<std::string_view, Period> units[] = {
      {"Y", {12, 0}}, {"M", {1, 0}}, {"W", {0, 7}}, {"D", {0, 1}}};
  TimeScanner scanner(text);
  const int sign = scanner.sign();
  scanner.require(scanner.take("P") && !scanner.is_done());
  Period period;
  for (const auto& [letter, unit] : units) {
    TimeScanner attempt = scanner;
    std::int64_t amount = std::int64_t{sign} * attempt.sign();
    amount *= static_cast<std::int64_t>(attempt.digits(1, 9));
    if (attempt.is_good() && attempt.take(letter)) {
      period = {period.months + amount * unit.months, period.days + amount * unit.days};
      scanner = attempt;
    }
  }
  if (!scanner.is_done()) {
    fail(ErrorKind::InvalidArgument, "'{}' is not a period; write it like P1D or P1Y6M", text);
  }
  return period;
}

Value number_literal(std::string_view text, bool negative) {
  std::string digits;
  change_case(text, LetterCase::Lower, digits);
  std::erase(digits, '_');
  if (digits.starts_with("0x") || digits.starts_with("0b")) {
    return integer_literal(digits, digits[1] == 'x' ? 16 : 2, negative);
  }
  if (digits.find_first_of(".efd") == std::string::npos) {
    return integer_literal(digits, 10, negative);
  }
  if (take_suffix(digits, 'f')) {
    return read_number<float>(digits) * (negative ? -1.0F : 1.0F);
  }
  take_suffix(digits, 'd');
  return read_number<double>(digits) * (negative ? -1.0 : 1.0);
}

std::string unquote(std::string_view quoted) {
  std::string content;
  for (std::string_view rest = quoted.substr(1, quoted.size() - 2); !rest.empty();) {
    const std::optional<char32_t> letter = take_character(rest).code_point;
    if (!letter) {
      fail(ErrorKind::InvalidArgument, "this text is not UTF-8");
    }
    append_code_point(content, letter == '\\' ? take_escape(rest) : *letter);
  }
  return content;
}

bool is_period_literal(std::string_view content) {
  const std::string_view body = without_sign(content);
  return body.size() > 2 && body[0] == 'P' &&
         is_integer_text(without_sign(body.substr(1)).substr(0, 1)) &&
         body.find('T') == std::string_view::npos;
}

Value single_quoted_literal(std::string_view content) {
  if (count_code_points(content) == 1) {
    return take_code_point(content);
  }
  if (TimeZone::find(content)) {
    return content;
  }
  if (is_integer_text(content)) {
    return instant_literal(content);
  }
  // The shape picks the parser, so that the error is about the form that was meant.
  const std::string_view body = without_sign(content);
  const std::size_t digits = body.find_first_not_of(decimal_digits);
  if (!body.empty() && digits > 0 && body[digits] == '-') {
    return body.size() > 10 ? Value(parse_instant(content)) : Value(parse_date(content));
  }
  if (!body.empty() && digits > 0 && body[digits] == ':') {
    return parse_time_of_day(content);
  }
  if (body.find_first_of(decimal_digits) != std::string_view::npos &&
      (digits > 0 || body[0] == 'P')) {
    return parse_duration(content);
  }
  fail(ErrorKind::InvalidArgument,
       "single quotes hold one character, a time or a time zone; write a string as `{}`", content);
}

Instant instant_literal(std::string_view text) {
  return is_integer_text(text) ? guess_epoch(read_number<std::int64_t>(text)) : parse_instant(text);
}

Instant guess_epoch(std::int64_t offset) {
  std::int64_t unit = nanos_per_second;
  std::int64_t nanos = 0;
  while (__builtin_mul_overflow(offset, unit, &nanos)) {
    unit /= 1000;
  }
  return Instant(Duration(nanos));
}

Value adapt_to(Type type, const Value& value) {
  if (value.is_null() || type.is_vector()) {
    return value;
  }
  if (value.type() != Type::String) {
    return value.type() == Type::Char && type == Type::String ? value.to_string() : value;
  }
  std::string_view text = value.as_string();
  switch (type.scalar()) {
  case Type::Char:
    return only_code_point(text) ? take_code_point(text) : value;
  case Type::Bytes:
    return value.to(type);
  case Type::Instant:
    return instant_literal(text);
  case Type::Date:
    return parse_date(text);
  case Type::TimeOfDay:
    return parse_time_of_day(text);
  case Type::Duration:
    return parse_duration(text);
  default:
    return value;
  }
}

const Params& named_constants() {
  static const Params constants = make_named_constants();
  return constants;
}

} // namespace tickgraph::formula
