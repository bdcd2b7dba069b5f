#pragma once

#include "connectors/csv/converter.hpp"

namespace tickgraph::csv {

/// CSV whose types are given, so that no row need be seen twice.
class StreamDecoder {
public:
  /// Without a header, the plans' indexes stay as they are.
  StreamDecoder(std::vector<ColumnPlan> plans, CsvOptions options);

  Text& text() { return rows_ ? rows_->text() : head_; }

  [[nodiscard]] bool has_started() const { return rows_.has_value(); }
  /// Makes it look for the header again.
  void restart() { rows_.reset(); }

  /// A null pointer if no further row is whole.
  std::shared_ptr<arrow::RecordBatch> next();

private:
  /// Nothing until the header is whole.
  std::optional<Layout> find_header();

  std::vector<ColumnPlan> plans_;
  CsvOptions options_;
  /// The text, until `rows_` takes it over.
  Text head_;
  /// Of the first row that was passed over as a title.
  std::exception_ptr not_the_header_;
  std::optional<RowReader> rows_;
  std::optional<Converter> converter_;
};

} // namespace tickgraph::csv
