#pragma once

#include "connectors/csv/converter.hpp"
#include "connectors/json/objects.hpp"

namespace tickgraph::json {

/// The values of JSON are read as the cells of a CSV file that has all its text in quotes.
csv::Layout layout_of(std::vector<std::string> keys);

/// Tokens as cells, each with its line.
struct Cells {
  Cells(std::span<const Token> tokens, std::span<const std::int64_t> lines_of_rows);

  std::vector<csv::Cell> cells;
  std::vector<std::int64_t> lines;
};

/// Turns JSON Lines into rows of a known schema.
class Decoder {
public:
  /// Each plan's index is that of its key.
  Decoder(const std::vector<std::string>& keys, std::vector<csv::ColumnPlan> plans,
          const CsvOptions& options);

  [[nodiscard]] const arrow::Schema& schema() const { return *converter_.schema(); }
  /// The rows of the next lines, or a null pointer if `text` has none.
  std::shared_ptr<arrow::RecordBatch> next(csv::Text& text);

private:
  /// `tokens` lie at `level` of the plan's key.
  std::shared_ptr<arrow::ArrayData> convert(std::span<const Token> tokens, std::size_t level,
                                            csv::ColumnPlan plan,
                                            const std::shared_ptr<arrow::DataType>& type) const;

  ObjectReader objects_;
  csv::Converter converter_;
};

} // namespace tickgraph::json
