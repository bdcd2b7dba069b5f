#pragma once

#include "connectors/arrow_owned.hpp"
#include "storage/arrow_reader.hpp"

#include <tickgraph/arrow.hpp>
#include <tickgraph/error.hpp>

#include <arrow/io/type_fwd.h>
#include <arrow/result.h>
#include <arrow/type_fwd.h>

#include <filesystem>

namespace tickgraph {

/// Throws the status as an `Error`.
void check(const arrow::Status& status, ErrorKind kind = ErrorKind::BadInput);

template <class T> T checked(arrow::Result<T> result, ErrorKind kind = ErrorKind::BadInput) {
  check(result.status(), kind);
  return std::move(result).ValueUnsafe();
}

/// The exception being handled, said to be about `path`. Arrow's own exceptions get `kind`.
Error error_in(const std::filesystem::path& path, ErrorKind kind = ErrorKind::BadInput);

std::shared_ptr<arrow::io::ReadableFile> open_bytes(const std::filesystem::path& path);
/// As the extension of `name` says.
std::shared_ptr<arrow::io::InputStream>
decompressed(const std::shared_ptr<arrow::io::ReadableFile>& file,
             const std::filesystem::path& name);
/// Writes to `file`, compressing as the extension of `name` says.
std::shared_ptr<arrow::io::OutputStream> open_output(const std::filesystem::path& file,
                                                     const std::filesystem::path& name);
/// If they do not all fit, a file that is not compressed gets none of them.
void write_lines(arrow::io::OutputStream& stream, std::string_view lines);

std::shared_ptr<arrow::Schema> to_arrow(const Schema& schema);
std::shared_ptr<arrow::RecordBatch> to_arrow(const Batch& batch);

ArrowImporter importer_for(const arrow::Schema& schema);
void add_rows(ArrowImporter& importer, const arrow::RecordBatch& rows);

/// Throws `ErrorKind::TypeMismatch` if no column type holds the field.
ArrowReader reader_for(const arrow::Field& field);

/// An array that is being converted. It stays in place, because the conversion points into it.
class OpenArray {
public:
  OpenArray(const arrow::Array& array, const ArrowReader& reader);

  [[nodiscard]] std::size_t size() const { return static_cast<std::size_t>(exported_.length); }
  /// Throws `BadArrowValue`.
  [[nodiscard]] Chunk read(std::size_t first, std::size_t count) const {
    return read_(static_cast<std::size_t>(exported_.offset) + first, count);
  }

private:
  Owned<ArrowArray> exported_;
  ArrowReader::Read read_;
};

/// A file that is read as Arrow record batches.
class RecordBatchSource : public BatchSource {
public:
  [[nodiscard]] std::string name() const final { return path_.string(); }
  [[nodiscard]] const Schema& schema() const final { return importer_.schema(); }
  std::optional<Batch> next() final;

protected:
  RecordBatchSource(std::filesystem::path path, const arrow::Schema& schema);

private:
  /// A null pointer at the end.
  virtual std::shared_ptr<arrow::RecordBatch> read() = 0;

  std::filesystem::path path_;
  ArrowImporter importer_;
  bool ended_ = false;
};

} // namespace tickgraph
