#pragma once

#include "connectors/csv/columns.hpp"

namespace tickgraph::csv {

/// Turns cells into Arrow's arrays, by plans that are settled. It throws for one that does not fit.
class Converter {
public:
  Converter(std::vector<ColumnPlan> plans, const Layout& layout, const CsvOptions& options);

  [[nodiscard]] const std::vector<ColumnPlan>& plans() const { return plans_; }
  /// With a field for each plan.
  [[nodiscard]] const std::shared_ptr<arrow::Schema>& schema() const { return schema_; }

  /// The next block, or a null pointer if there is none.
  std::shared_ptr<arrow::RecordBatch> next(RowReader& rows) const;
  /// Cells that begin on `lines`.
  [[nodiscard]] std::shared_ptr<arrow::ArrayData>
  convert(std::span<const Cell> cells, std::span<const std::int64_t> lines, const ColumnPlan& plan,
          const std::shared_ptr<arrow::DataType>& type) const;

private:
  std::vector<ColumnPlan> plans_;
  std::shared_ptr<arrow::Schema> schema_;
  Nulls nulls_;
  std::optional<TimeZone> zone_;
};

} // namespace tickgraph::csv
