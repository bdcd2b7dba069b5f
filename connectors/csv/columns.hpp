#pragma once

#include "connectors/csv/layout.hpp"

#include <arrow/type_fwd.h>

namespace tickgraph::csv {

/// Tells the cells that are null.
class Nulls {
public:
  Nulls(const Layout& layout, const CsvOptions& options)
      : listed_(options.null_values), quotes_words_(layout.quotes_words) {}

  /// Whether it is null in a column of any type.
  [[nodiscard]] bool is_null(const Cell& cell) const;
  /// Whether it is null in a column that is not text.
  [[nodiscard]] bool is_missing(const Cell& cell) const;

private:
  std::optional<std::vector<std::string>> listed_;
  bool quotes_words_;
};

/// How to read one column.
struct ColumnPlan {
  /// Among the cells of a row.
  std::size_t index;
  Field field;
  char decimal = '.';
  bool day_first = true;
  /// Whether NA and its kin, without quotes, are null although the column is text.
  bool has_null_words = false;
  /// Whether nothing has settled `day_first`, so that a date which depends on it is refused.
  bool doubts_day_first = false;
  /// The option in which the user gives a column its type.
  std::string_view types_option = "types";
};

/// The cells, which begin on `lines`, in the plan's type. Throws for one that does not fit.
std::shared_ptr<arrow::ArrayData> make_array(std::span<const Cell> cells,
                                             std::span<const std::int64_t> lines,
                                             const ColumnPlan& plan, const Nulls& nulls,
                                             const std::optional<TimeZone>& zone,
                                             const std::shared_ptr<arrow::DataType>& arrow_type);

/// Nothing for an empty name.
std::optional<TimeZone> zone_named(const std::string& name);
/// Throws `ErrorKind::InvalidArgument` for options that no file could fit.
void validate(const CsvOptions& options);

/// Goes through all the rows, and throws where they allow no plan or more than one.
std::vector<ColumnPlan> plan_columns(RowReader rows, const Layout& layout,
                                     const CsvOptions& options);

/// Throws `ErrorKind::BadInput`: "line 7, column 'X': 'cell' `complaint`".
[[noreturn]] void refuse_cell(std::int64_t line, std::string_view column, std::string_view cell,
                              std::string_view complaint);

} // namespace tickgraph::csv
