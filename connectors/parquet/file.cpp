#include "connectors/parquet/file.hpp"

#include "base/errors.hpp"
#include "connectors/arrow_bridge.hpp"

#include <arrow/buffer.h>
#include <arrow/io/file.h>
#include <arrow/type.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>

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

/// A file that is open only during each read, so that its reader can be kept.
class ReopenedFile final : public arrow::io::RandomAccessFile {
public:
  ReopenedFile(std::filesystem::path path, std::int64_t size)
      : path_(std::move(path)), size_(size) {}

  arrow::Status Close() override { return arrow::Status::OK(); }
  [[nodiscard]] bool closed() const override { return false; }
  arrow::Result<std::int64_t> GetSize() override { return size_; }
  [[nodiscard]] arrow::Result<std::int64_t> Tell() const override { return position_; }

  arrow::Status Seek(std::int64_t position) override {
    position_ = position;
    return arrow::Status::OK();
  }

  arrow::Result<std::int64_t> Read(std::int64_t bytes, void* out) override try {
    const auto file = open_bytes(path_);
    check(file->Seek(position_));
    bytes = checked(file->Read(bytes, out));
    position_ += bytes;
    return bytes;
  } catch (const Error& error) {
    return arrow::Status::IOError(error.what());
  }

  arrow::Result<std::shared_ptr<arrow::Buffer>> Read(std::int64_t bytes) override {
    ARROW_ASSIGN_OR_RAISE(std::shared_ptr<arrow::Buffer> buffer, arrow::AllocateBuffer(bytes));
    ARROW_ASSIGN_OR_RAISE(bytes, Read(bytes, buffer->mutable_data()));
    return arrow::SliceBuffer(std::move(buffer), 0, bytes);
  }

private:
  std::filesystem::path path_;
  std::int64_t size_;
  std::int64_t position_ = 0;
};

} // namespace

ParquetFile::ParquetFile(const std::filesystem::path& path) try
    : path_(path), absolute_(std::filesystem::absolute(path)),
      identity_(FileIdentity::of(absolute_)), metadata_(parquet::ReadMetaData(open_bytes(path))) {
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

void ParquetFile::check_unchanged() const {
  std::error_code problem;
  const bool exists = std::filesystem::exists(absolute_, problem);
  if (!exists || FileIdentity::of(absolute_) != identity_) {
    fail(ErrorKind::BadInput,
         "the file has {} since it was opened; open it again, or keep a table's rows in memory "
         "with select",
         exists ? "changed" : "vanished");
  }
}

std::unique_ptr<parquet::ParquetFileReader> ParquetFile::open() const {
  return parquet::ParquetFileReader::Open(open_bytes(absolute_), page_properties(), metadata_);
}

parquet::arrow::FileReader& ParquetFile::arrow_reader(bool int96_in_millis) const {
  const std::scoped_lock lock(arrow_readers_->mutex);
  auto& reader = arrow_readers_->by_unit[int96_in_millis ? 1 : 0];
  if (!reader) {
    parquet::ArrowReaderProperties properties(/*use_threads=*/false);
    properties.set_batch_size(batch_rows);
    properties.set_pre_buffer(false);
    properties.set_coerce_int96_timestamp_unit(int96_in_millis ? arrow::TimeUnit::MILLI
                                                               : arrow::TimeUnit::NANO);
    const auto bytes = std::make_shared<ReopenedFile>(absolute_, identity_.content.size);
    reader = checked(parquet::arrow::FileReader::Make(
        arrow::default_memory_pool(),
        parquet::ParquetFileReader::Open(bytes, page_properties(), metadata_), properties));
  }
  return *reader;
}

const parquet::ColumnDescriptor& ColumnChunk::leaf() const {
  return *file.metadata().schema()->Column(column.leaves.at(0));
}

} // namespace tickgraph
