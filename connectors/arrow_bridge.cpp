#include "connectors/arrow_bridge.hpp"

#include "base/errors.hpp"
#include "connectors/formats.hpp"

#include <arrow/c/bridge.h>
#include <arrow/io/compressed.h>
#include <arrow/io/file.h>
#include <arrow/util/compression.h>
#include <unistd.h>

namespace tickgraph {
namespace {

std::unique_ptr<arrow::util::Codec> codec_for(const std::filesystem::path& path) {
  const std::string name(FileName(path).compression);
  return name.empty() ? nullptr
                      : checked(arrow::util::Codec::Create(
                            checked(arrow::util::Codec::GetCompressionType(name))));
}

} // namespace

void check(const arrow::Status& status, ErrorKind kind) {
  if (!status.ok()) {
    fail(status.IsOutOfMemory() ? ErrorKind::OutOfMemory : kind, "{}{}", status.message(),
         status.detail() ? ": " + status.detail()->ToString() : "");
  }
}

Error error_in(const std::filesystem::path& path, ErrorKind kind) {
  const Error error = current_error();
  return with_context(path.string(),
                      error.kind() == ErrorKind::Host ? Error(kind, error.what()) : error);
}

std::shared_ptr<arrow::io::ReadableFile> open_bytes(const std::filesystem::path& path) {
  std::error_code problem;
  if (!std::filesystem::is_regular_file(path, problem)) {
    fail(ErrorKind::BadInput, "{}", problem ? problem.message() : "not a regular file");
  }
  return checked(arrow::io::ReadableFile::Open(path.string()));
}

std::shared_ptr<arrow::io::InputStream>
decompressed(const std::shared_ptr<arrow::io::ReadableFile>& file,
             const std::filesystem::path& name) {
  if (const auto codec = codec_for(name)) {
    return checked(arrow::io::CompressedInputStream::Make(codec.get(), file));
  }
  return file;
}

std::shared_ptr<arrow::io::OutputStream> open_output(const std::filesystem::path& file,
                                                     const std::filesystem::path& name) {
  auto stream = checked(arrow::io::FileOutputStream::Open(file.string()), ErrorKind::Output);
  if (const auto codec = codec_for(name)) {
    auto packer =
        checked(arrow::io::CompressedOutputStream::Make(codec.get(), stream), ErrorKind::Output);
    // Its own destructor would write again after a failure, and print the error.
    return {packer.get(), [packer](auto*) { std::ignore = packer->Abort(); }};
  }
  return stream;
}

void write_lines(arrow::io::OutputStream& stream, std::string_view lines) {
  const std::int64_t before = checked(stream.Tell(), ErrorKind::Output);
  const arrow::Status status = stream.Write(lines);
  if (auto* file = dynamic_cast<arrow::io::FileOutputStream*>(&stream);
      file != nullptr && !status.ok()) {
    std::ignore = ::ftruncate(file->file_descriptor(), before);
  }
  check(status, ErrorKind::Output);
}

std::shared_ptr<arrow::Schema> to_arrow(const Schema& schema) {
  Owned<ArrowSchema> exported;
  export_schema(schema, &exported);
  return checked(arrow::ImportSchema(&exported));
}

std::shared_ptr<arrow::RecordBatch> to_arrow(const Batch& batch) {
  Owned<ArrowArray> exported;
  export_batch(batch, &exported);
  return checked(arrow::ImportRecordBatch(&exported, to_arrow(batch.schema())));
}

ArrowImporter importer_for(const arrow::Schema& schema) {
  Owned<ArrowSchema> exported;
  check(arrow::ExportSchema(schema, &exported));
  return ArrowImporter(exported);
}

void add_rows(ArrowImporter& importer, const arrow::RecordBatch& rows) {
  Owned<ArrowArray> exported;
  check(arrow::ExportRecordBatch(rows, &exported));
  importer.add(exported);
}

ArrowReader reader_for(const arrow::Field& field) {
  Owned<ArrowSchema> exported;
  check(arrow::ExportField(field, &exported));
  return ArrowReader::of(exported);
}

OpenArray::OpenArray(const arrow::Array& array, const ArrowReader& reader) {
  check(arrow::ExportArray(array, &exported_));
  read_ = reader.open(exported_);
}

RecordBatchSource::RecordBatchSource(std::filesystem::path path, const arrow::Schema& schema)
    : path_(std::move(path)), importer_(importer_for(schema)) {}

std::optional<Batch> RecordBatchSource::next() try {
  while (!ended_) {
    const std::shared_ptr<arrow::RecordBatch> rows = read();
    ended_ = rows == nullptr;
    if (!ended_) {
      add_rows(importer_, *rows);
    }
    if (Batch batch = ended_ ? importer_.take_all() : importer_.take_blocks(); batch.size() > 0) {
      return batch;
    }
  }
  return std::nullopt;
} catch (...) {
  throw error_in(path_);
}

} // namespace tickgraph
