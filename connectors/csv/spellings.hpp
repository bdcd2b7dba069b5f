#pragma once

// How values are spelled in cells. The reader and the writer must agree on all of this.

#include "base/time_zone.hpp"

#include <tickgraph/time.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace tickgraph::csv {

/// In the order of preference, for a file that two would fit.
inline constexpr std::string_view delimiters = "\t;,|";

struct Cell {
  /// Without the quotes, or if it had none, without spaces at its ends.
  std::string_view text;
  bool quoted = false;

  [[nodiscard]] bool is_blank() const { return text.empty() && !quoted; }
};

std::string_view trim(std::string_view text);

/// NULL and \N, which are null wherever they stand without quotes.
inline bool is_null_word(std::string_view text) { return text == "NULL" || text == "\\N"; }
/// NA and its kin, which are also codes and names.
bool may_mean_null(std::string_view text);
/// What a spreadsheet shows for a formula that failed.
bool is_error_word(std::string_view text);
/// What a spreadsheet has in the first cell of a row of sums.
bool is_total_word(std::string_view text);

struct Number {
  double value = 0;
  std::optional<std::int64_t> whole{};
  /// Reading it as a number would lose something: leading zeros, digits, or a phone number's plus.
  bool is_code = false;
};

struct Moment {
  std::int64_t day = 0;
  std::optional<std::int64_t> nanos_of_day{};
  /// Empty if it states none.
  std::string_view zone{};
};

std::optional<bool> read_bool(std::string_view text);
/// `decimal` is '.' or ','. The other, or a no-break space, may separate thousands.
std::optional<Number> read_number(std::string_view text, char decimal);
/// The -5 of -$5, $ -5 or -5 €. Empty for text with no such sign.
std::string without_currency(std::string_view text);
/// As `read_number`, in a column that is known to hold numbers, where $5 is 5, and 5.0 and 5.00 are
/// whole.
std::optional<Number> read_amount(std::string_view text, char decimal);
/// A date, which a time and a zone may follow.
std::optional<Moment> read_moment(std::string_view text, bool day_first);
/// Of a date: whether it is written like 1.2.2024.
inline bool is_dotted_date(std::string_view text) { return text.find('.') < 3; }
std::optional<std::int64_t> read_time_of_day(std::string_view text);
std::optional<Duration> read_duration(std::string_view text);
/// A null pointer if there is no such zone. Valid until this thread's next call.
const TimeZone* find_zone(std::string_view name);

enum class Family : std::uint8_t { Text, Bool, Number, Moment, TimeOfDay, Duration };
inline constexpr std::size_t family_count = 6;

/// What a cell shows about its column.
enum Clue : std::uint8_t {
  SurelyNumber,     ///< It is a number, and not one such as (5) or 5-, which may be a label.
  DoubtfulMinus,    ///< It is such a one.
  SureMinus,        ///< It is a number after a minus sign.
  NotPointNumber,   ///< It is no number if the decimal mark is a point.
  NotCommaNumber,   ///< The same for a comma.
  PointFraction,    ///< It is not whole if the decimal mark is a point.
  CommaFraction,    ///< The same for a comma.
  SurelyPoint,      ///< Its decimal mark can only be a point.
  SurelyComma,      ///< The same for a comma.
  EitherNumber,     ///< It is one number with a point and another with a comma.
  Code,             ///< See `Number::is_code`.
  TooLongForDouble, ///< It is a whole number that a double would round.
  NotDayFirst,      ///< It is no date if the day comes first.
  NotMonthFirst,    ///< The same for the month.
  EitherDate,       ///< It is one date if the day comes first and another if the month does.
  DottedDate,       ///< It has points, which put the day first unless the option says otherwise.
  DottedMonthFirst, ///< It has points, but is a date only if the month comes first.
  HasTime,
  HasNoZone,
};
inline constexpr std::size_t clue_count = HasNoZone + 1;

struct Shape {
  [[nodiscard]] bool has(Clue clue) const { return (clues >> clue & 1) != 0; }

  Family family = Family::Text;
  /// A bit for each `Clue`.
  unsigned clues = 0;
};

Shape shape_of(std::string_view text);

/// Whether text needs quotes to be read back as it is, and as text.
bool needs_quotes(std::string_view text);
/// Whether text is written after an apostrophe: a spreadsheet would run it, or its quotes, which
/// its comma needs in any case, do not show that it is no number or date.
bool needs_apostrophe(std::string_view text);

} // namespace tickgraph::csv
