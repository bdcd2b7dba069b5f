#pragma once

#include "connectors/csv/layout.hpp"

#include <arrow/type_fwd.h>

namespace tickgraph::csv {

/// Tells the cells that are null.
class Nulls {
public:
  Nulls(const Layout& layout, const CsvOptions& options)
      : listed_(options.null_values), quotes_words_(layout.quotes_words) {}

  /// Whether the options list what is null, which may then look like a value.
  [[nodiscard]] bool has_list() const { return listed_.has_value(); }

  /// Whether it is null in a column of any type.
  [[nodiscard]] bool is_null(const Cell& cell) const {
    return cell.is_blank() || (listed_ ? is_listed(cell) : !cell.quoted && is_null_word(cell.text));
  }

  /// Whether it is null in a column that is not text.
  [[nodiscard]] bool is_missing(const Cell& cell) const {
    return cell.text.empty() || is_null(cell) ||
           (!listed_ && (!cell.quoted || quotes_words_) && may_mean_null(cell.text));
  }

private:
  [[nodiscard]] bool is_listed(const Cell& cell) const;

  std::optional<std::vector<std::string>> listed_;
  bool quotes_words_;
};

inline constexpr std::string_view decimal_doubt =
    R"(may have a decimal mark or a thousands separator; set the option 'decimal' to "." or ",")";

/// How to read one column.
struct ColumnPlan {
  /// Among the cells of a row.
  std::size_t index;
  Field field;
  char decimal = '.';
  bool day_first = true;
  /// Whether NA and its kin, without quotes, are null although the column is text.
  bool has_null_words = false;
  /// Whether an apostrophe before text may be a guard, which is removed.
  bool has_apostrophes = true;
  /// Whether nothing has settled `decimal`, so that 1,234 is refused.
  bool doubts_decimal = false;
  /// Whether 1.234 is refused too, as it is between semicolons.
  bool doubts_point = false;
  /// Whether nothing has settled `day_first`, so that a date which depends on it is refused.
  bool doubts_day_first = false;
  /// The option in which the user gives a column its type.
  std::string_view types_option = "types";

  /// The complaint about a cell that is not of its type.
  [[nodiscard]] std::string misfit() const;
  /// Whether both give each cell of a file's column the same value.
  [[nodiscard]] bool reads_like(const ColumnPlan& other) const {
    return field.type == other.field.type && decimal == other.decimal &&
           day_first == other.day_first && has_null_words == other.has_null_words;
  }
};

/// Nothing for an empty name.
std::optional<TimeZone> zone_named(const std::string& name);
/// Throws `ErrorKind::InvalidArgument` for options that no file could fit.
void validate(const CsvOptions& options);

/// Its start, for a message.
std::string shortened(std::string_view text);
/// Throws `ErrorKind::BadInput`: "line 7, column 'X': 'cell' `complaint`".
[[noreturn]] void refuse_cell(std::int64_t line, std::string_view column, std::string_view cell,
                              std::string_view complaint);

} // namespace tickgraph::csv
