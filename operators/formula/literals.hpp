#pragma once

#include <tickgraph/value.hpp>

#include <optional>

// The values that a formula can spell. Errors do not know the place; see `Source::blame`.

namespace tickgraph::formula {

inline constexpr std::string_view day_names[] = {"MONDAY", "TUESDAY",  "WEDNESDAY", "THURSDAY",
                                                 "FRIDAY", "SATURDAY", "SUNDAY"};

/// A length of time by the calendar. Formulas hold one as its text.
struct Period {
  std::int64_t months = 0;
  std::int64_t days = 0;

  /// `P1Y2M3W4D`, with any of the parts and an optional sign.
  static Period parse(std::string_view text);
};

/// The sign comes with the digits, because the least long has no positive twin.
Value number_literal(std::string_view text, bool negative);
/// Removes the quotes and resolves the escapes.
std::string unquote(std::string_view quoted);

bool is_period_literal(std::string_view content);
/// A char, an instant, a duration, a date, a time of day, or the name of a zone.
Value single_quoted_literal(std::string_view content);
/// Reads an epoch offset in the coarsest unit, from seconds down, for which it is in range.
Instant guess_epoch(std::int64_t offset);
/// What `parse_instant` reads, or the digits of an epoch offset.
Instant instant_literal(std::string_view text);

/// Reads a constant as what it is compared with: text as a time or a char, and a char as text.
Value adapt_to(Type type, const Value& value);

/// `NULL_INT`, `MINUTE`, `Math.PI` and their kin.
const Params& named_constants();

} // namespace tickgraph::formula
