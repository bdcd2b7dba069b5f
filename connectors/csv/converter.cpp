#include "connectors/csv/converter.hpp"

#include "connectors/arrow_bridge.hpp"
#include "connectors/csv/arrays.hpp"

#include <arrow/record_batch.h>
#include <arrow/type.h>

#include <algorithm>

namespace tickgraph::csv {

Converter::Converter(std::vector<ColumnPlan> plans, const Layout& layout, const CsvOptions& options)
    : plans_(std::move(plans)), nulls_(layout, options), zone_(zone_named(options.time_zone)) {
  std::vector<Field> fields(plans_.size());
  std::ranges::transform(plans_, fields.begin(), &ColumnPlan::field);
  schema_ = to_arrow(Schema(std::move(fields)));
}

std::shared_ptr<arrow::RecordBatch> Converter::next(RowReader& rows) const {
  if (!rows.next_block()) {
    return nullptr;
  }
  arrow::ArrayDataVector arrays;
  for (const ColumnPlan& plan : plans_) {
    arrays.push_back(convert(rows.column(plan.index), rows.lines(), plan,
                             schema_->fields()[arrays.size()]->type()));
  }
  return arrow::RecordBatch::Make(schema_, std::ssize(rows.lines()), std::move(arrays));
}

std::shared_ptr<arrow::ArrayData>
Converter::convert(std::span<const Cell> cells, std::span<const std::int64_t> lines,
                   const ColumnPlan& plan, const std::shared_ptr<arrow::DataType>& type) const {
  return ArrayMaker(cells, plan, nulls_, zone_).finish(lines, type);
}

} // namespace tickgraph::csv
