#include "connectors/parquet/file.hpp"

#include "base/errors.hpp"
#include "connectors/arrow_bridge.hpp"

#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <sys/stat.h>

namespace tickgraph {
namespace {

/// Few enough that a batch is still in the processor's cache when it is copied into blocks.
constexpr std::int64_t batch_rows = 4 * block_rows;

parquet::ReaderProperties page_properties() {
  parquet::ReaderProperties properties;
  properties.set_page_checksum_verification(true);
  // Otherwise a whole column chunk is read at once, however large.
  properties.enable_buffered_stream();
  return properties;
}

FileColumn describe(const std::shared_ptr<arrow::Field>& field) {
  FileColumn column{field->name(), field, Type::Bytes, {}, {}};
  try {
    column.type = field->type()->id() == arrow::Type::NA ? Type::Null : reader_for(*field).type;
    column.has_untyped_elements = column.type.is_vector() && field->type()->num_fields() == 1 &&
                                  field->type()->field(0)->type()->id() == arrow::Type::NA;
  } catch (const Error& error) {
    column.refusal = error.what();
  }
  return column;
}

/// Reads a column of any type, by way of Arrow's arrays.
class ArrayDecoder final : public ColumnDecoder {
public:
  ArrayDecoder(const ColumnChunk& chunk, arrow::TimeUnit::type int96_unit) {
    parquet::ArrowReaderProperties properties(/*use_threads=*/false);
    properties.set_batch_size(batch_rows);
    properties.set_pre_buffer(false);
    properties.set_coerce_int96_timestamp_unit(int96_unit);
    file_ = make_reader(chunk.file, properties);
    batches_ = checked(file_->GetRecordBatchReader({chunk.group}, chunk.column.leaves));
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
  static std::unique_ptr<parquet::arrow::FileReader>
  make_reader(const ParquetFile& file, const parquet::ArrowReaderProperties& properties) {
    return checked(
        parquet::arrow::FileReader::Make(arrow::default_memory_pool(), file.open(), properties));
  }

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

  std::unique_ptr<parquet::arrow::FileReader> file_;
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
      : millis_(chunk, arrow::TimeUnit::MILLI), nanos_(chunk, arrow::TimeUnit::NANO) {}

  Rows read(std::span<const std::size_t> sizes) override {
    millis_.read(sizes);
    return nanos_.read(sizes);
  }

private:
  ArrayDecoder millis_;
  ArrayDecoder nanos_;
};

} // namespace

ParquetFile::ParquetFile(const std::filesystem::path& path) try
    : path_(path), absolute_(std::filesystem::absolute(path)), identity_(identity()),
      metadata_(parquet::ReadMetaData(open_bytes(path))) {
  check_unchanged();
  std::shared_ptr<arrow::Schema> schema;
  const parquet::SchemaDescriptor& leaves = *metadata_->schema();
  check(parquet::arrow::FromParquetSchema(&leaves, parquet::ArrowReaderProperties(),
                                          metadata_->key_value_metadata(), &schema));
  for (const auto& field : schema->fields()) {
    columns_.push_back(describe(field));
  }
  for (int leaf = 0; leaf < leaves.num_columns(); ++leaf) {
    const parquet::schema::Node& root = *leaves.GetColumnRoot(leaf);
    FileColumn& column = columns_.at(leaves.group_node()->FieldIndex(root));
    column.leaves.push_back(leaf);
    column.is_flat = root.is_primitive() && !root.is_repeated();
  }
} catch (...) {
  throw error_in(path);
}

ParquetFile::Identity ParquetFile::identity() const {
  struct stat now = {};
  if (::stat(absolute_.c_str(), &now) != 0) {
    fail(ErrorKind::BadInput, "{}", std::generic_category().message(errno));
  }
  return {static_cast<std::int64_t>(now.st_dev),
          static_cast<std::int64_t>(now.st_ino),
          now.st_size,
          now.st_mtim.tv_sec,
          now.st_mtim.tv_nsec,
          now.st_ctim.tv_sec,
          now.st_ctim.tv_nsec};
}

void ParquetFile::check_unchanged() const {
  std::error_code problem;
  const bool exists = std::filesystem::exists(absolute_, problem);
  if (!exists || identity() != identity_) {
    fail(ErrorKind::BadInput,
         "the file has {} since it was opened; open it again, or keep a table's rows in memory "
         "with select",
         exists ? "changed" : "vanished");
  }
}

std::unique_ptr<parquet::ParquetFileReader> ParquetFile::open() const {
  return parquet::ParquetFileReader::Open(open_bytes(absolute_), page_properties(), metadata_);
}

std::unique_ptr<ColumnDecoder> open_decoder(const ColumnChunk& chunk, SharedStrings& strings) {
  const FileColumn& column = chunk.column;
  const auto stored = chunk.file.metadata().schema()->Column(column.leaves.at(0))->physical_type();
  if (stored == parquet::Type::INT96) {
    return std::make_unique<Int96Decoder>(chunk);
  }
  if (stored == parquet::Type::BYTE_ARRAY && column.is_flat && column.type.is_coded()) {
    return open_text_decoder(chunk, strings);
  }
  if (auto decoder = open_number_decoder(chunk)) {
    return decoder;
  }
  return std::make_unique<ArrayDecoder>(chunk, arrow::TimeUnit::NANO);
}

} // namespace tickgraph
