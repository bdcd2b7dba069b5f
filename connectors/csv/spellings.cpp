#include "connectors/csv/spellings.hpp"

#include "base/time_fields.hpp"

#include <tickgraph/error.hpp>

#include <algorithm>
#include <array>
#include <charconv>

namespace tickgraph::csv {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool is_letter(char letter) { return (letter | 0x20) >= 'a' && (letter | 0x20) <= 'z'; }

/// Whether `text` is the lower-case `word` in any letter case.
bool spells(std::string_view text, std::string_view word) {
  return std::ranges::equal(text, word, [](char a, char b) { return (a | 0x20) == b; });
}

/// With a decimal point and nothing between thousands.
std::optional<Number> read_plain_number(std::string_view text) {
  const bool has_plus = text.starts_with('+');
  const std::string_view digits = text.substr(has_plus || text.starts_with('-') ? 1 : 0);
  if (digits.empty() || digits[0] == '-') {
    return std::nullopt;
  }
  const char* first = text.data() + (has_plus ? 1 : 0);
  const char* last = text.data() + text.size();
  Number number{.is_code = digits.size() > 1 && digits[0] == '0' && is_digit(digits[1])};
  std::int64_t whole = 0;
  if (const auto [end, problem] = std::from_chars(first, last, whole); end == last) {
    constexpr std::size_t shortest_phone_number = 10;
    number.is_code |=
        problem != std::errc{} || (has_plus && digits.size() >= shortest_phone_number);
    if (problem == std::errc{}) {
      return Number{static_cast<double>(whole), whole, number.is_code};
    }
  }
  const auto [end, problem] = std::from_chars(first, last, number.value);
  return end == last && problem == std::errc{} ? std::optional(number) : std::nullopt;
}

/// The same number for `read_plain_number`, or nothing if its thousands are not groups of three.
std::string to_plain_number(std::string_view text, char decimal) {
  std::string plain;
  TimeScanner scanner(text);
  const auto copy_digits = [&] {
    const std::string_view before = scanner.rest();
    scanner.digits(0, 30);
    plain += before.substr(0, before.size() - scanner.rest().size());
    return before.size() - scanner.rest().size();
  };
  plain += scanner.sign() < 0 ? "-" : "";
  const bool starts_with_zero = scanner.rest().starts_with('0');
  const std::size_t leading = copy_digits();
  while (scanner.take(decimal == '.' ? "," : ".") || scanner.take("\u00a0") ||
         scanner.take("\u202f")) {
    scanner.require(leading >= 1 && leading <= 3 && !starts_with_zero && copy_digits() == 3);
  }
  if (scanner.take({&decimal, 1})) {
    plain += '.';
    copy_digits();
  }
  scanner.require(scanner.is_done() || (scanner.is_good() && (scanner.rest()[0] | 0x20) == 'e'));
  return scanner.is_good() ? plain.append(scanner.rest()) : "";
}

/// The 5 of −5, (5) or 5-. Empty for any other text.
std::string_view without_odd_minus(std::string_view text) {
  constexpr std::string_view minus_sign = "\u2212";
  const std::string_view size = text.starts_with(minus_sign) ? text.substr(minus_sign.size())
                                : text.starts_with('(') && text.ends_with(')')
                                    ? text.substr(1, text.size() - 2)
                                : text.ends_with('-') ? text.substr(0, text.size() - 1)
                                                      : std::string_view();
  return !size.empty() && is_digit(size.front()) && is_digit(size.back()) ? size
                                                                          : std::string_view();
}

/// An English name, whole or cut to three letters or more.
unsigned scan_month_name(TimeScanner& scanner) {
  constexpr std::array<std::string_view, 12> months = {
      "january", "february", "march",     "april",   "may",      "june",
      "july",    "august",   "september", "october", "november", "december"};
  const std::string_view rest = scanner.rest();
  const std::string_view word(rest.begin(), std::ranges::find_if_not(rest, is_letter));
  scanner.take(word);
  const auto* const found = std::ranges::find_if(
      months, [&](std::string_view month) { return spells(word, month.substr(0, word.size())); });
  scanner.require(word.size() >= 3 && found != months.end());
  return static_cast<unsigned>(found - months.begin()) + 1;
}

/// 2024-01-02, 2024/1/2, 2.1.2024, 02/01/2024, 2-Jan-2024, 2 January 2024 or Jan 2, 2024.
std::int64_t scan_date(TimeScanner& scanner, bool day_first) {
  const auto number = [&](int fewest, int most) {
    return static_cast<unsigned>(scanner.digits(fewest, most));
  };
  unsigned year = 0;
  unsigned month = 0;
  unsigned day = 0;
  if (!scanner.at_digit()) {
    if (scanner.rest().find(' ') == std::string_view::npos) {
      scanner.require(false);
      return 0;
    }
    month = scan_month_name(scanner);
    scanner.require(scanner.take(" "));
    day = number(1, 2);
    scanner.require(scanner.take(", ") || scanner.take(" "));
    year = number(4, 4);
  } else {
    const std::size_t size = scanner.rest().size();
    const unsigned first = number(1, 4);
    const bool year_first = size - scanner.rest().size() == 4;
    const std::string_view mark = scanner.rest().substr(0, 1);
    scanner.take(mark);
    const bool named = !scanner.at_digit();
    scanner.require(mark == "-" || mark == "/" || mark == "." || (named && mark == " "));
    month = named ? scan_month_name(scanner) : number(1, 2);
    scanner.require(scanner.take(mark));
    year = year_first ? first : number(4, 4);
    day = year_first ? number(1, 2) : first;
    if (!year_first && !named && !day_first) {
      std::swap(day, month);
    }
  }
  const std::chrono::year_month_day date(std::chrono::year(static_cast<int>(year)),
                                         std::chrono::month(month), std::chrono::day(day));
  scanner.require(day <= 31 && month <= 12 && date.ok());
  return scanner.is_good() ? Date(date).time_since_epoch().count() : 0;
}

/// 14:30, 14:30:00.25 or 2:30 PM.
std::int64_t scan_clock(TimeScanner& scanner) {
  std::int64_t nanos = scan_time(scanner);
  const bool morning = scanner.take(" AM") || scanner.take(" am");
  if (morning || scanner.take(" PM") || scanner.take(" pm")) {
    constexpr std::int64_t half_day = nanos_per_day / 2;
    scanner.require(nanos >= nanos_per_hour && nanos < half_day + nanos_per_hour);
    nanos = nanos % half_day + (morning ? 0 : half_day);
  }
  return nanos;
}

/// EST and its kin say which side of a clock change a time is on, so each is one offset.
std::string_view offset_or_name(std::string_view zone) {
  static constexpr std::pair<std::string_view, std::string_view> offsets[] = {
      {"EST", "-05"}, {"EDT", "-04"},  {"CST", "-06"}, {"CDT", "-05"}, {"MST", "-07"},
      {"MDT", "-06"}, {"PST", "-08"},  {"PDT", "-07"}, {"WET", "+00"}, {"WEST", "+01"},
      {"CET", "+01"}, {"CEST", "+02"}, {"EET", "+02"}, {"EEST", "+03"}};
  const auto* const found =
      std::ranges::find(offsets, zone, [](const auto& one) { return one.first; });
  return found != std::end(offsets) ? found->second : zone;
}

constexpr unsigned clue_if(bool condition, Clue clue) { return condition ? 1U << clue : 0; }

Shape number_shape(std::string_view text) {
  // Labels and area codes have brackets too.
  const bool is_surely_number = !text.ends_with(')') && !text.ends_with('-');
  const std::string_view size = without_odd_minus(text);
  const bool has_sure_minus = is_surely_number && (text.starts_with('-') || !size.empty());
  text = size.empty() ? text : size;
  const auto point = read_number(text, '.');
  const std::size_t mark = std::min(text.find('.'), text.find(','));
  // Most fractions have too many or too few digits to be thousands, which saves a second reading.
  const bool is_plain_fraction =
      point && mark != std::string_view::npos && text[mark] == '.' && text.size() - mark != 4;
  const auto comma = mark == std::string_view::npos ? point
                     : is_plain_fraction            ? std::nullopt
                                                    : read_number(text, ',');
  if (!point && !comma) {
    return {};
  }
  const Number& number = point ? *point : *comma;
  const bool is_rounded = number.whole && static_cast<long double>(*number.whole) != number.value;
  return {Family::Number,
          clue_if(is_surely_number, SurelyNumber) | clue_if(!is_surely_number, DoubtfulMinus) |
              clue_if(has_sure_minus, SureMinus) | clue_if(!point, NotPointNumber) |
              clue_if(!comma, NotCommaNumber) | clue_if(point && !point->whole, PointFraction) |
              clue_if(comma && !comma->whole, CommaFraction) |
              clue_if(!comma && !number.whole, SurelyPoint) |
              clue_if(!point && !number.whole, SurelyComma) |
              clue_if(point && comma && mark != std::string_view::npos, EitherNumber) |
              clue_if(number.is_code, Code) | clue_if(is_rounded, TooLongForDouble)};
}

Shape moment_shape(std::string_view text) {
  const auto day_first = read_moment(text, true);
  const bool year_first = day_first && is_digit(text[2]) && is_digit(text[1]);
  const bool is_dotted = day_first && is_dotted_date(text);
  const auto month_first = year_first || is_dotted ? day_first : read_moment(text, false);
  if (!day_first && !month_first) {
    return {};
  }
  const Moment& moment = day_first ? *day_first : *month_first;
  return {Family::Moment,
          clue_if(!day_first, NotDayFirst) | clue_if(!month_first, NotMonthFirst) |
              clue_if(day_first && month_first && day_first->day != month_first->day, EitherDate) |
              clue_if(is_dotted, DottedDate) |
              clue_if(!day_first && is_dotted_date(text), DottedMonthFirst) |
              clue_if(moment.nanos_of_day.has_value(), HasTime) |
              clue_if(moment.zone.empty(), HasNoZone)};
}

} // namespace

std::string_view trim(std::string_view text) {
  while (!text.empty() && (text.front() == ' ' || text.front() == '\t')) {
    text.remove_prefix(1);
  }
  while (!text.empty() && (text.back() == ' ' || text.back() == '\t')) {
    text.remove_suffix(1);
  }
  return text;
}

bool may_mean_null(std::string_view text) {
  return text.size() <= 4 && (text == "NA" || text == "N/A" || text == "n/a" || text == "#N/A" ||
                              text == "null" || text == "None" || is_null_word(text));
}

bool is_error_word(std::string_view text) {
  return text.starts_with('#') &&
         (text == "#REF!" || text == "#DIV/0!" || text == "#VALUE!" || text == "#NAME?" ||
          text == "#NUM!" || text == "#NULL!" || text == "#SPILL!" || text == "#ERROR!");
}

bool is_total_word(std::string_view text) {
  text.remove_suffix(text.ends_with(':') ? 1 : 0);
  return spells(text, "total") || spells(text, "totals") || spells(text, "grand total");
}

std::optional<bool> read_bool(std::string_view text) {
  if (spells(text, "true")) {
    return true;
  }
  return spells(text, "false") ? std::optional(false) : std::nullopt;
}

std::optional<Number> read_number(std::string_view text, char decimal) {
  if (decimal == '.' || text.find('.') == std::string_view::npos) {
    if (const auto number = read_plain_number(text)) {
      return number;
    }
  }
  if (const std::string_view size = without_odd_minus(text); !size.empty()) {
    return read_number(std::string("-").append(size), decimal);
  }
  return text.empty() || is_letter(text[0]) ? std::nullopt
                                            : read_plain_number(to_plain_number(text, decimal));
}

std::string without_currency(std::string_view text) {
  for (const std::string_view sign : {"$", "€", "£", "¥"}) {
    if (const std::size_t at = text.find(sign); at != std::string_view::npos) {
      std::string_view before = trim(text.substr(0, at));
      const std::string_view after = trim(text.substr(at + sign.size()));
      constexpr std::string_view no_break_space = "\u00a0";
      before.remove_suffix(before.ends_with(no_break_space) ? no_break_space.size() : 0);
      if (std::ranges::none_of(before, is_digit) || std::ranges::none_of(after, is_digit)) {
        return std::string(before).append(after);
      }
    }
  }
  return {};
}

std::optional<Number> read_amount(std::string_view text, char decimal) {
  std::string bare;
  auto number = read_number(text, decimal);
  if (!number) {
    text = bare = without_currency(text);
    number = read_number(text, decimal);
  }
  // Three zeros could be thousands.
  const std::size_t mark = text.find_last_not_of('0');
  if (number && mark != std::string_view::npos && text[mark] == decimal && text.size() - mark < 4) {
    number->whole = read_number(text.substr(0, mark), decimal).value_or(Number()).whole;
  }
  return number;
}

std::optional<Moment> read_moment(std::string_view text, bool day_first) {
  TimeScanner scanner(text);
  Moment moment{.day = scan_date(scanner, day_first)};
  if (scanner.is_good() && !scanner.is_done()) {
    scanner.require(scanner.take("T") || scanner.take(" ") || scanner.take(", "));
    moment.nanos_of_day = scan_clock(scanner);
    moment.zone = trim(scanner.rest());
  }
  if (!scanner.is_good() || (!moment.zone.empty() && find_zone(moment.zone) == nullptr)) {
    return std::nullopt;
  }
  return moment;
}

std::optional<std::int64_t> read_time_of_day(std::string_view text) {
  TimeScanner scanner(text);
  const std::int64_t nanos = scan_clock(scanner);
  return scanner.is_done() ? std::optional(nanos) : std::nullopt;
}

std::optional<Duration> read_duration(std::string_view text) {
  TimeScanner scanner(text);
  scanner.sign();
  scanner.require(scanner.take("PT"));
  scanner.sign();
  if (!scanner.is_good() || !scanner.at_digit()) {
    return std::nullopt;
  }
  try {
    return parse_duration(text);
  } catch (const Error&) {
    return std::nullopt;
  }
}

const TimeZone* find_zone(std::string_view name) {
  thread_local std::string last_name;
  thread_local std::optional<TimeZone> last_zone;
  if (name != last_name) {
    last_zone = TimeZone::find(offset_or_name(name));
    last_name = name;
  }
  return last_zone ? &*last_zone : nullptr;
}

Shape shape_of(std::string_view text) {
  constexpr std::size_t shortest_date = 8;
  const bool is_iso_date = text.size() > shortest_date && text[4] == '-' && is_digit(text[3]);
  Shape shape = is_iso_date ? Shape{} : number_shape(text);
  if (shape.family == Family::Text && text.size() >= shortest_date) {
    shape = moment_shape(text);
  }
  if (shape.family == Family::Text) {
    shape.family = read_bool(text)          ? Family::Bool
                   : read_time_of_day(text) ? Family::TimeOfDay
                   : read_duration(text)    ? Family::Duration
                                            : Family::Text;
  }
  return shape;
}

bool needs_quotes(std::string_view text) {
  static constexpr auto is_mark = [] {
    std::array<bool, 256> marks{};
    for (const std::string_view letters : {delimiters, std::string_view("\"\r\n")}) {
      for (const char letter : letters) {
        marks[static_cast<unsigned char>(letter)] = true;
      }
    }
    return marks;
  }();
  return text.empty() ||
         std::ranges::any_of(text, [](unsigned char letter) { return is_mark[letter]; }) ||
         trim(text) != text || may_mean_null(text) || is_total_word(text) ||
         shape_of(text).family != Family::Text;
}

bool needs_apostrophe(std::string_view text) {
  // Text that looks as if it had been given one needs another.
  text.remove_prefix(std::min(text.find_first_not_of('\''), text.size()));
  const std::string_view start = text.substr(std::min(text.find_first_not_of(' '), text.size()), 1);
  return start.find_first_of("=+-@\t\r") == 0 ||
         (text.find(',') != std::string_view::npos && shape_of(text).family != Family::Text);
}

} // namespace tickgraph::csv
