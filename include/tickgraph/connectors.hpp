#pragma once

// Reads and writes files; link with libtickgraph-connectors. A file that is missing, damaged or
// ambiguous throws `ErrorKind::BadInput`, and one that cannot be written `ErrorKind::Output`.

#include <tickgraph/runtime.hpp>

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace tickgraph {

/// What is not given is found from the file. Where that would be a guess, the error names the
/// option that settles it.
struct CsvOptions {
  std::optional<char> delimiter{};
  /// The number of lines above the header.
  std::optional<std::int64_t> skip_rows{};
  /// Whether the first row has the names. Without it they are Column1, Column2 and so on.
  std::optional<bool> header{};
  /// Whether rows that begin with "Total" sum up others, and are to be left out.
  std::optional<bool> skip_totals{};
  /// '.' or ','. The other one may separate thousands.
  std::optional<char> decimal{};
  /// Whether 01/02/2024 is in February.
  std::optional<bool> day_first{};
  /// The zone of times that state none.
  std::string time_zone{};
  /// Any name that iconv knows. By default UTF-8.
  std::string encoding{};
  /// What stands for null in every column, besides an empty cell.
  std::optional<std::vector<std::string>> null_values{};
  /// By column name.
  std::map<std::string, Type> types{};
  /// Whether quotes can enclose a cell. Without, they are text like any other.
  bool quoting = true;
};

struct ParquetOptions {
  /// The columns to read, which keep the file's order. By default all.
  std::vector<std::string> columns{};
  /// How much a table keeps in memory of the rows that it has read.
  std::size_t cache_bytes = std::size_t{128} << 20;
};

/// As in `CsvOptions`.
struct JsonOptions {
  std::optional<bool> day_first{};
  std::string time_zone{};
  std::string encoding{};
  std::optional<std::vector<std::string>> null_values{};
  std::map<std::string, Type> types{};
  /// The keys to read, in this order. By default all.
  std::vector<std::string> columns{};
};

/// Goes through the file once to settle the types, so that bad input shows at once, and then
/// streams it. A name that ends in .gz, .bz2 or .zst is decompressed.
[[nodiscard]] std::unique_ptr<BatchSource> open_csv(const std::filesystem::path& path,
                                                    const CsvOptions& options = {});
/// The same for a file with one JSON object on each line.
[[nodiscard]] std::unique_ptr<BatchSource> open_json_lines(const std::filesystem::path& path,
                                                           const JsonOptions& options = {});
/// `path` is a file, or a directory of them in which folders named key=value add columns. Only the
/// footers are read now.
[[nodiscard]] std::unique_ptr<BatchSource> open_parquet(const std::filesystem::path& path,
                                                        const ParquetOptions& options = {});

enum class FileFormat : std::uint8_t { Csv, Parquet, JsonLines };

/// By the extension, in any letter case; a directory is Parquet. Throws
/// `ErrorKind::InvalidArgument` for an unknown one.
[[nodiscard]] FileFormat format_of(const std::filesystem::path& path);
/// In the format that the extension names.
[[nodiscard]] std::unique_ptr<BatchSource> open_file(const std::filesystem::path& path);

// A static table of the whole file. A Parquet table reads columns and row groups when they are
// used, and throws then if the file has changed; `select()` loads it into memory.
[[nodiscard]] Table read_csv(Runtime& runtime, const std::filesystem::path& path,
                             const CsvOptions& options = {});
[[nodiscard]] Table read_parquet(Runtime& runtime, const std::filesystem::path& path,
                                 const ParquetOptions& options = {});
[[nodiscard]] Table read_file(Runtime& runtime, const std::filesystem::path& path);

/// A file that takes the place of `path` only on `commit`, and is otherwise removed. To replace
/// several files together, write them all and then commit each.
class StagedFile {
public:
  /// Checks that the path can be written, and leaves nothing on disk.
  explicit StagedFile(std::filesystem::path path);
  StagedFile(const StagedFile&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;
  ~StagedFile();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  /// Creates the file to write to, empty and with the permissions of the one that it replaces.
  const std::filesystem::path& create();
  void commit();

private:
  std::filesystem::path path_;
  /// Where `path_` leads, so that a symbolic link stays one.
  std::filesystem::path target_;
  std::filesystem::path temporary_;
};

struct WriteOptions {
  /// In CSV, text that a spreadsheet would run as a formula gets an apostrophe before it, which
  /// `open_csv` removes. This leaves it out.
  bool bare_text = false;
};

// These replace the file only once the new one is whole.
void write_csv(const Batch& batch, const std::filesystem::path& path,
               const WriteOptions& options = {});
void write_json_lines(const Batch& batch, const std::filesystem::path& path);
void write_parquet(const Batch& batch, const std::filesystem::path& path);
/// In the format that the extension names.
void write_file(const Batch& batch, const std::filesystem::path& path,
                const WriteOptions& options = {});
/// The same, but leaves the `commit` to the caller.
void write_file(const Batch& batch, StagedFile& file, const WriteOptions& options = {});

/// Takes a file's rows a batch at a time, in bounded memory. Threads: one at a time.
class BatchSink {
public:
  virtual ~BatchSink() = default;

  /// The batch has the columns that the sink was opened with.
  virtual void write(const Batch& batch) = 0;
  /// Makes the file whole.
  virtual void close() = 0;
};

/// In the format that the extension names. The `commit` is left to the caller, and if it comes
/// before `close`, others can watch the file grow.
[[nodiscard]] std::unique_ptr<BatchSink> open_sink(StagedFile& file, const Schema& schema,
                                                   const WriteOptions& options = {});

/// Throws `ErrorKind::TypeMismatch` if the format cannot hold a table with these columns.
void check_writable(const Schema& schema, FileFormat format);

} // namespace tickgraph
