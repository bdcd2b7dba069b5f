#include "connectors/arrow_bridge.hpp"
#include "connectors/csv/converter.hpp"
#include "connectors/csv/scan.hpp"
#include "storage/whole_source.hpp"

namespace tickgraph {
namespace csv {
namespace {

class Source final : public RecordBatchSource {
public:
  Source(const File& file, Converter converter)
      : RecordBatchSource(file.path, *converter.schema()), converter_(std::move(converter)),
        rows_(file.layout.open(file, file.options)) {}

private:
  std::shared_ptr<arrow::RecordBatch> read() override { return converter_.next(rows_); }

  Converter converter_;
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
  return std::make_unique<csv::Source>(file,
                                       csv::Converter(csv::find_plans(file), file.layout, options));
} catch (...) {
  throw error_in(path);
}

Table read_csv(Runtime& runtime, const std::filesystem::path& path, const CsvOptions& options) {
  csv::WholeFile file(path, options);
  return runtime.new_table(file);
}

} // namespace tickgraph
