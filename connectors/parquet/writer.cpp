#include "connectors/arrow_bridge.hpp"
#include "connectors/formats.hpp"

#include <arrow/record_batch.h>
#include <parquet/arrow/writer.h>

namespace tickgraph {

void stage_parquet(const Batch& batch, StagedFile& file) {
  constexpr std::size_t batch_rows = 16 * block_rows;
  const std::filesystem::path& temporary = file.create();
  try {
    check_writable(batch.schema(), FileFormat::Parquet);
    const auto stream = open_output(temporary, {});
    const auto writer = checked(
        parquet::arrow::FileWriter::Open(
            *to_arrow(batch.schema()), arrow::default_memory_pool(), stream,
            parquet::WriterProperties::Builder().compression(arrow::Compression::SNAPPY)->build(),
            parquet::ArrowWriterProperties::Builder().store_schema()->build()),
        ErrorKind::Output);
    for (std::size_t first = 0; first < batch.size(); first += batch_rows) {
      check(writer->WriteRecordBatch(*to_arrow(batch.slice(first, batch_rows))), ErrorKind::Output);
    }
    check(writer->Close(), ErrorKind::Output);
    check(stream->Close(), ErrorKind::Output);
  } catch (...) {
    throw error_in(file.path(), ErrorKind::Output);
  }
}

} // namespace tickgraph
