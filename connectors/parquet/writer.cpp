#include "connectors/arrow_bridge.hpp"
#include "connectors/formats.hpp"

#include <arrow/record_batch.h>
#include <parquet/arrow/writer.h>

namespace tickgraph {
namespace {

class ParquetSink final : public BatchSink {
public:
  ParquetSink(const std::filesystem::path& file, const Schema& schema)
      : stream_(open_output(file, {})),
        writer_(checked(parquet::arrow::FileWriter::Open(
                            *to_arrow(schema), arrow::default_memory_pool(), stream_,
                            parquet::WriterProperties::Builder()
                                .compression(arrow::Compression::SNAPPY)
                                ->enable_page_checksum()
                                ->build(),
                            parquet::ArrowWriterProperties::Builder().store_schema()->build()),
                        ErrorKind::Output)) {}

  void write(const Batch& batch) override {
    check(writer_->WriteRecordBatch(*to_arrow(batch)), ErrorKind::Output);
  }

  void close() override {
    check(writer_->Close(), ErrorKind::Output);
    check(stream_->Close(), ErrorKind::Output);
  }

private:
  std::shared_ptr<arrow::io::OutputStream> stream_;
  std::unique_ptr<parquet::arrow::FileWriter> writer_;
};

} // namespace

std::unique_ptr<BatchSink> parquet_sink(const std::filesystem::path& file, const Schema& schema) {
  return std::make_unique<ParquetSink>(file, schema);
}

} // namespace tickgraph
