#include "base/errors.hpp"
#include "connectors/arrow_bridge.hpp"
#include "connectors/parquet/decoders.hpp"

#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <parquet/arrow/reader.h>

namespace tickgraph {
namespace {

/// Reads a column of any type, by way of Arrow's arrays.
class ArrayDecoder final : public ColumnDecoder {
public:
  ArrayDecoder(const ColumnChunk& chunk, bool int96_in_millis) {
    batches_ = checked(chunk.file.arrow_reader(int96_in_millis)
                           .GetRecordBatchReader({chunk.group}, chunk.column.leaves));
    reader_ = reader_for(*batches_->schema()->field(0));
  }

  Rows read(std::span<const std::size_t> sizes) override {
    Rows rows;
    for (const std::size_t size : sizes) {
      std::vector<Chunk> parts;
      for (std::size_t done = 0; done < size; done += parts.back().size()) {
        parts.push_back(read_part(size - done));
      }
      const Chunk& block = rows.blocks.emplace_back(Chunk::concat(reader_.type, parts));
      if (const DictionaryPtr& entries = block.dictionary()) {
        rows.entry_bytes += entries->bytes() / entries->size() * size;
      }
    }
    return rows;
  }

private:
  Chunk read_part(std::size_t most_rows) {
    while (!array_ || used_ == array_->size()) {
      const auto batch = checked(batches_->Next());
      if (!batch) {
        fail(ErrorKind::BadInput, "it has fewer values than its row group has rows");
      }
      check(batch->Validate());
      rows_before_ += std::exchange(used_, 0);
      array_.emplace(*batch->column(0), reader_);
    }
    try {
      Chunk part = array_->read(used_, std::min(most_rows, array_->size() - used_));
      used_ += part.size();
      return part;
    } catch (const BadArrowValue& bad) {
      throw BadArrowValue{rows_before_ + bad.index, bad.what()};
    }
  }

  std::unique_ptr<arrow::RecordBatchReader> batches_;
  ArrowReader reader_;
  std::optional<OpenArray> array_;
  std::size_t used_ = 0;
  std::size_t rows_before_ = 0;
};

/// Arrow wraps INT96 times that nanoseconds cannot hold. Milliseconds hold them all, and converting
/// those refuses the ones that are out of range.
class Int96Decoder final : public ColumnDecoder {
public:
  explicit Int96Decoder(const ColumnChunk& chunk)
      : millis_(chunk, /*int96_in_millis=*/true), nanos_(chunk, false) {}

  Rows read(std::span<const std::size_t> sizes) override {
    millis_.read(sizes);
    return nanos_.read(sizes);
  }

private:
  ArrayDecoder millis_;
  ArrayDecoder nanos_;
};

} // namespace

std::unique_ptr<ColumnDecoder> open_array_decoder(const ColumnChunk& chunk) {
  if (chunk.leaf().physical_type() == parquet::Type::INT96) {
    return std::make_unique<Int96Decoder>(chunk);
  }
  return std::make_unique<ArrayDecoder>(chunk, /*int96_in_millis=*/false);
}

} // namespace tickgraph
