#pragma once

#include "connectors/file_identity.hpp"
#include "storage/region_source.hpp"

#include <arrow/type_fwd.h>

#include <array>
#include <filesystem>
#include <mutex>

namespace parquet {
class ColumnDescriptor;
class FileMetaData;
class ParquetFileReader;
namespace arrow {
class FileReader;
}
} // namespace parquet

namespace tickgraph {

/// A field of a Parquet file.
struct FileColumn {
  /// As the file spells it.
  std::string name;
  std::shared_ptr<arrow::Field> field;
  /// `Type::Null` if the file says that it has only nulls.
  Type type;
  /// Why it cannot be read, if no column type holds it.
  std::string refusal;
  /// Parquet's own columns, of which a struct or a map has several.
  std::vector<int> leaves;
  /// Whether it is a single leaf, with one value for each row.
  bool is_flat = false;
  /// Whether it is a list whose elements, the file says, are all null, and so suit any type.
  bool has_untyped_elements = false;
};

/// A Parquet file's footer. The file is open only while it is read. Threads: any.
class ParquetFile {
public:
  explicit ParquetFile(const std::filesystem::path& path);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] const parquet::FileMetaData& metadata() const { return *metadata_; }
  [[nodiscard]] const std::vector<FileColumn>& columns() const { return columns_; }

  [[nodiscard]] std::unique_ptr<parquet::ParquetFileReader> open() const;
  /// Arrow's reader, which is made once, since that costs by the number of columns.
  [[nodiscard]] parquet::arrow::FileReader& arrow_reader(bool int96_in_millis) const;
  /// Throws unless it is still the file whose footer was read. Call it after reading, and use
  /// nothing that was read before it returns.
  void check_unchanged() const;

private:
  struct ArrowReaders {
    std::mutex mutex;
    std::array<std::shared_ptr<parquet::arrow::FileReader>, 2> by_unit;
  };

  std::filesystem::path path_;
  /// The process may change its working directory.
  std::filesystem::path absolute_;
  FileIdentity identity_;
  std::shared_ptr<parquet::FileMetaData> metadata_;
  std::vector<FileColumn> columns_;
  std::unique_ptr<ArrowReaders> arrow_readers_ = std::make_unique<ArrowReaders>();
};

/// One column of one row group.
struct ColumnChunk {
  /// How the values of its first leaf are stored.
  [[nodiscard]] const parquet::ColumnDescriptor& leaf() const;

  const ParquetFile& file;
  const FileColumn& column;
  int group;
};

} // namespace tickgraph
