#pragma once

#include "storage/interner.hpp"
#include "storage/region_source.hpp"

#include <arrow/type_fwd.h>

#include <array>
#include <filesystem>
#include <mutex>

namespace parquet {
class FileMetaData;
class ParquetFileReader;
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
  /// Throws unless it is still the file whose footer was read. Call it after reading, and use
  /// nothing that was read before it returns.
  void check_unchanged() const;

private:
  /// The device, the inode, the size, and the times of the last write and the last change.
  using Identity = std::array<std::int64_t, 7>;

  [[nodiscard]] Identity identity() const;

  std::filesystem::path path_;
  /// The process may change its working directory.
  std::filesystem::path absolute_;
  Identity identity_;
  std::shared_ptr<parquet::FileMetaData> metadata_;
  std::vector<FileColumn> columns_;
};

/// One column of one row group.
struct ColumnChunk {
  const ParquetFile& file;
  const FileColumn& column;
  int group;
};

/// The strings that repeat in one column, for all its row groups and files. Threads: any.
class SharedStrings {
public:
  /// A row for each text, in a dictionary that lasts until it has grown large. `bytes` is what they
  /// would take in one of their own.
  Chunk intern(Type type, std::size_t count, std::size_t bytes,
               const std::function<std::string_view(std::size_t)>& text_at);

private:
  std::mutex mutex_;
  std::optional<Interner> interner_;
  std::size_t largest_page_ = 0;
};

/// Its errors name neither the file nor the column, and it does not check that the file is the
/// same.
std::unique_ptr<ColumnDecoder> open_decoder(const ColumnChunk& chunk, SharedStrings& strings);
/// For strings and bytes, whose dictionary pages become dictionaries.
std::unique_ptr<ColumnDecoder> open_text_decoder(const ColumnChunk& chunk, SharedStrings& strings);
/// For numbers and times whose Arrow values are stored as they are, and otherwise a null pointer.
std::unique_ptr<ColumnDecoder> open_number_decoder(const ColumnChunk& chunk);

/// The Arrow type whose cells are the column's values as they are stored, if there is one.
std::shared_ptr<arrow::DataType> stored_type(const ColumnChunk& chunk);

// As in `RegionSource`.
std::size_t decoded_bytes_of(const ColumnChunk& chunk);
bool is_summarized(const ColumnChunk& chunk);
std::optional<ValueBounds> bounds_of(const ColumnChunk& chunk);
bool is_declared_sorted(const ColumnChunk& chunk);
bool is_dictionary_coded(const ColumnChunk& chunk);
std::optional<Chunk> dictionary_of(const ColumnChunk& chunk, std::size_t most_entries);

} // namespace tickgraph
