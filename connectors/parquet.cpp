#include "base/errors.hpp"
#include "connectors/arrow_bridge.hpp"
#include "connectors/formats.hpp"

#include <arrow/record_batch.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/arrow/writer.h>

#include <numeric>
#include <set>

namespace tickgraph {
namespace {

constexpr std::size_t batch_rows = 16 * block_rows;

/// Some of a file's columns, being read.
struct Reading {
  std::unique_ptr<parquet::arrow::FileReader> file;
  std::unique_ptr<arrow::RecordBatchReader> batches;
};

class ParquetSource final : public RecordBatchSource {
public:
  ParquetSource(const std::filesystem::path& path, Reading reading,
                const std::vector<std::string>& names)
      : RecordBatchSource(path, *checked(reading.batches->schema()->WithNames(names))),
        reading_(std::move(reading)) {}

private:
  std::shared_ptr<arrow::RecordBatch> read() override {
    auto batch = checked(reading_.batches->Next());
    if (batch) {
      check(batch->Validate());
    }
    return batch;
  }

  Reading reading_;
};

/// Whether it pays to get the column as codes, which it does if its writer kept to a small
/// dictionary. Arrow gives the whole of it with every batch.
bool is_dictionary_coded(const parquet::FileMetaData& metadata, int leaf) {
  const parquet::ColumnDescriptor& column = *metadata.schema()->Column(leaf);
  if (metadata.num_row_groups() == 0 || column.physical_type() != parquet::Type::BYTE_ARRAY ||
      column.max_repetition_level() > 0) {
    return false;
  }
  for (int group = 0; group < metadata.num_row_groups(); ++group) {
    const auto chunk = metadata.RowGroup(group)->ColumnChunk(leaf);
    if (chunk->has_dictionary_page() &&
        chunk->data_page_offset() - chunk->dictionary_page_offset() > std::int64_t{batch_rows}) {
      return false;
    }
    const auto& pages = chunk->encoding_stats();
    if (pages.empty() || std::ranges::any_of(pages, [](const parquet::PageEncodingStats& page) {
          return page.page_type != parquet::PageType::DICTIONARY_PAGE &&
                 page.encoding != parquet::Encoding::RLE_DICTIONARY &&
                 page.encoding != parquet::Encoding::PLAIN_DICTIONARY;
        })) {
      return false;
    }
  }
  return true;
}

/// A Parquet file, whose fields each have one or more leaf columns.
class ParquetFile {
public:
  explicit ParquetFile(const std::filesystem::path& path)
      : path_(path), bytes_(open_bytes(path)), metadata_(parquet::ReadMetaData(bytes_)) {
    const parquet::schema::GroupNode& root = *metadata_->schema()->group_node();
    for (int field = 0; field < root.field_count(); ++field) {
      names_.push_back(root.field(field)->name());
    }
    for (int leaf = 0; leaf < metadata_->num_columns(); ++leaf) {
      field_of_leaf_.push_back(root.FieldIndex(*metadata_->schema()->GetColumnRoot(leaf)));
    }
  }

  [[nodiscard]] std::unique_ptr<BatchSource> open(const ParquetOptions& options) const {
    std::set<std::size_t> fields;
    for (const std::string& name : options.columns) {
      fields.insert(find_column(name, names_));
    }
    std::vector<int> leaves;
    for (int leaf = 0; leaf < metadata_->num_columns(); ++leaf) {
      if (fields.empty() || fields.contains(field_of_leaf_[leaf])) {
        leaves.push_back(leaf);
      }
    }
    try {
      return open_leaves(leaves, arrow::TimeUnit::NANO);
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::TypeMismatch) {
        throw;
      }
      fail(ErrorKind::BadInput, "{}; list the others in the option 'columns'", error.what());
    }
  }

  /// Arrow wraps INT96 times that nanoseconds cannot hold. Milliseconds hold them all, and the
  /// importer refuses those that are out of range.
  void check_int96_times(const Schema& wanted) const {
    const std::vector<std::string> usable = usable_names(names_);
    std::vector<int> leaves;
    for (int leaf = 0; leaf < metadata_->num_columns(); ++leaf) {
      if (metadata_->schema()->Column(leaf)->physical_type() == parquet::Type::INT96 &&
          wanted.find(usable[field_of_leaf_[leaf]])) {
        leaves.push_back(leaf);
      }
    }
    if (!leaves.empty()) {
      const auto times = open_leaves(leaves, arrow::TimeUnit::MILLI);
      while (times->next()) {
      }
    }
  }

private:
  [[nodiscard]] std::unique_ptr<BatchSource> open_leaves(const std::vector<int>& leaves,
                                                         arrow::TimeUnit::type int96_unit) const {
    parquet::ArrowReaderProperties properties(/*use_threads=*/false);
    properties.set_batch_size(batch_rows);
    properties.set_pre_buffer(false); // It would keep all of the file that has been read.
    properties.set_coerce_int96_timestamp_unit(int96_unit);
    const std::vector<std::string> usable = usable_names(names_);
    std::vector<std::string> names;
    for (const int leaf : leaves) {
      properties.set_read_dictionary(leaf, is_dictionary_coded(*metadata_, leaf));
      if (const std::string& name = usable[field_of_leaf_[leaf]];
          names.empty() || names.back() != name) {
        names.push_back(name);
      }
    }
    parquet::ReaderProperties page_properties;
    page_properties.set_page_checksum_verification(true);
    parquet::arrow::FileReaderBuilder builder;
    check(builder.Open(bytes_, page_properties, metadata_));
    Reading reading{checked(builder.properties(properties)->Build()), nullptr};
    std::vector<int> groups(metadata_->num_row_groups());
    std::iota(groups.begin(), groups.end(), 0);
    reading.batches = checked(reading.file->GetRecordBatchReader(groups, leaves));
    return std::make_unique<ParquetSource>(path_, std::move(reading), names);
  }

  std::filesystem::path path_;
  std::shared_ptr<arrow::io::RandomAccessFile> bytes_;
  std::shared_ptr<parquet::FileMetaData> metadata_;
  std::vector<std::string> names_;
  std::vector<std::size_t> field_of_leaf_;
};

} // namespace

std::unique_ptr<BatchSource> open_parquet(const std::filesystem::path& path,
                                          const ParquetOptions& options) {
  std::optional<ParquetFile> file;
  std::unique_ptr<BatchSource> source;
  try {
    source = file.emplace(path).open(options);
  } catch (...) {
    throw error_in(path);
  }
  file->check_int96_times(source->schema());
  return source;
}

void stage_parquet(const Batch& batch, StagedFile& file) {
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
