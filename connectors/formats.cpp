#include "connectors/formats.hpp"

#include "base/errors.hpp"
#include "connectors/arrow_bridge.hpp"

#include <algorithm>
#include <cctype>

namespace tickgraph {
namespace {

std::string lower_case_extension(const std::filesystem::path& path) {
  std::string extension = path.extension().string();
  std::ranges::transform(extension, extension.begin(),
                         [](unsigned char letter) { return std::tolower(letter); });
  return extension;
}

/// Picks the format's sink, and gives its errors the file's name.
class FileSink final : public BatchSink {
public:
  FileSink(StagedFile& file, FileFormat format, const Schema& schema, const WriteOptions& options)
      : path_(file.path()) {
    const std::filesystem::path& temporary = file.create();
    naming_file([&] {
      check_writable(schema, format);
      sink_ = format == FileFormat::Csv       ? csv_sink(temporary, path_, schema, options)
              : format == FileFormat::Parquet ? parquet_sink(temporary, schema)
                                              : json_sink(temporary, path_, schema);
    });
  }

  void write(const Batch& batch) override {
    // Whole blocks, few enough that what a format makes of them stays small.
    constexpr std::size_t part_rows = 16 * block_rows;
    for (std::size_t first = 0; first < batch.size(); first += part_rows) {
      naming_file([&] { sink_->write(batch.slice(first, part_rows)); });
    }
  }

  void close() override {
    naming_file([&] { sink_->close(); });
  }

private:
  template <class Action> void naming_file(Action action) const try { action(); } catch (...) {
    throw error_in(path_, ErrorKind::Output);
  }

  std::filesystem::path path_;
  std::unique_ptr<BatchSink> sink_;
};

void stage(const Batch& batch, StagedFile& file, FileFormat format, const WriteOptions& options) {
  FileSink sink(file, format, batch.schema(), options);
  sink.write(batch);
  sink.close();
}

void replace(const std::filesystem::path& path, const Batch& batch, FileFormat format,
             const WriteOptions& options) {
  StagedFile file(path);
  stage(batch, file, format, options);
  file.commit();
}

} // namespace

FileName::FileName(const std::filesystem::path& path) : extension(lower_case_extension(path)) {
  for (const auto& [suffix, codec] :
       {std::pair{".gz", "gzip"}, {".bz2", "bz2"}, {".zst", "zstd"}}) {
    if (extension == suffix) {
      extension = lower_case_extension(path.stem());
      compression = codec;
      break;
    }
  }
}

FileFormat format_of(const std::filesystem::path& path) {
  const FileName name(path);
  if (std::error_code problem; name.is_parquet() || std::filesystem::is_directory(path, problem)) {
    return FileFormat::Parquet;
  }
  if (name.extension == ".csv" || name.extension == ".tsv" || name.extension == ".txt") {
    return FileFormat::Csv;
  }
  if (name.extension == ".jsonl" || name.extension == ".ndjson") {
    return FileFormat::JsonLines;
  }
  fail(
      ErrorKind::InvalidArgument,
      "{}: unknown format; the name must end in .parquet or .pq, or in .csv, .tsv, .txt, .jsonl or "
      ".ndjson, which .gz, .bz2 or .zst may follow, or be that of a directory of Parquet files",
      path.string());
}

std::unique_ptr<BatchSource> open_file(const std::filesystem::path& path) {
  const FileFormat format = format_of(path);
  return format == FileFormat::Csv       ? open_csv(path)
         : format == FileFormat::Parquet ? open_parquet(path)
                                         : open_json_lines(path);
}

Table read_parquet(Runtime& runtime, const std::filesystem::path& path,
                   const ParquetOptions& options) {
  return runtime.new_table(*open_parquet(path, options));
}

Table read_file(Runtime& runtime, const std::filesystem::path& path) {
  return format_of(path) == FileFormat::Csv ? read_csv(runtime, path)
                                            : runtime.new_table(*open_file(path));
}

void check_writable(const Schema& schema, FileFormat format) {
  if (schema.size() == 0) {
    fail(ErrorKind::TypeMismatch, "a table with no columns cannot be written");
  }
  for (const Field& field : schema) {
    if (format == FileFormat::Csv && field.type.is_vector()) {
      fail(ErrorKind::TypeMismatch, "column '{}' is {}, and CSV holds no vectors; write Parquet",
           field.name, field.type.name());
    }
  }
}

void write_csv(const Batch& batch, const std::filesystem::path& path, const WriteOptions& options) {
  replace(path, batch, FileFormat::Csv, options);
}

void write_json_lines(const Batch& batch, const std::filesystem::path& path) {
  replace(path, batch, FileFormat::JsonLines, {});
}

void write_parquet(const Batch& batch, const std::filesystem::path& path) {
  replace(path, batch, FileFormat::Parquet, {});
}

void write_file(const Batch& batch, const std::filesystem::path& path,
                const WriteOptions& options) {
  StagedFile file(path);
  write_file(batch, file, options);
  file.commit();
}

void write_file(const Batch& batch, StagedFile& file, const WriteOptions& options) {
  stage(batch, file, format_of(file.path()), options);
}

std::unique_ptr<BatchSink> open_sink(StagedFile& file, const Schema& schema,
                                     const WriteOptions& options) {
  return std::make_unique<FileSink>(file, format_of(file.path()), schema, options);
}

} // namespace tickgraph
