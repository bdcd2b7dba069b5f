#include "connectors/arrow_bridge.hpp"
#include "connectors/csv/scan.hpp"
#include "storage/whole_source.hpp"

#include <arrow/record_batch.h>
#include <arrow/type.h>

namespace tickgraph {
namespace csv {
namespace {

Schema schema_of(const std::vector<ColumnPlan>& plans) {
  std::vector<Field> fields;
  fields.reserve(plans.size());
  for (const ColumnPlan& plan : plans) {
    fields.push_back(plan.field);
  }
  return fields;
}

class Source final : public RecordBatchSource {
public:
  Source(const File& file, std::vector<ColumnPlan> plans)
      : RecordBatchSource(file.path, *to_arrow(schema_of(plans))),
        arrow_schema_(to_arrow(schema())), plans_(std::move(plans)),
        nulls_(file.layout, file.options), zone_(file.zone),
        rows_(file.layout.open(file.path, file.options)) {}

private:
  std::shared_ptr<arrow::RecordBatch> read() override {
    if (!rows_.next_block()) {
      return nullptr;
    }
    arrow::ArrayDataVector arrays;
    for (const ColumnPlan& plan : plans_) {
      const auto& type = arrow_schema_->fields()[arrays.size()]->type();
      arrays.push_back(
          make_array(rows_.column(plan.index), rows_.lines(), plan, nulls_, zone_, type));
    }
    return arrow::RecordBatch::Make(arrow_schema_, std::ssize(rows_.lines()), std::move(arrays));
  }

  std::shared_ptr<arrow::Schema> arrow_schema_;
  std::vector<ColumnPlan> plans_;
  Nulls nulls_;
  std::optional<TimeZone> zone_;
  RowReader rows_;
};

class WholeFile final : public WholeSource {
public:
  WholeFile(std::filesystem::path path, CsvOptions options)
      : path_(std::move(path)), options_(std::move(options)) {}

  void load(Executor& executor) override try {
    rows_ = read_all_rows({path_, options_}, executor);
    schema_ = rows_->schema();
  } catch (...) {
    throw error_in(path_);
  }

  [[nodiscard]] std::string name() const override { return path_.string(); }
  [[nodiscard]] const Schema& schema() const override { return schema_; }
  std::optional<Batch> next() override { return std::exchange(rows_, std::nullopt); }

private:
  std::filesystem::path path_;
  CsvOptions options_;
  Schema schema_;
  std::optional<Batch> rows_;
};

} // namespace
} // namespace csv

std::unique_ptr<BatchSource> open_csv(const std::filesystem::path& path,
                                      const CsvOptions& options) try {
  const csv::File file(path, options);
  return std::make_unique<csv::Source>(file, csv::find_plans(file));
} catch (...) {
  throw error_in(path);
}

Table read_csv(Runtime& runtime, const std::filesystem::path& path, const CsvOptions& options) {
  csv::WholeFile file(path, options);
  return runtime.new_table(file);
}

} // namespace tickgraph
