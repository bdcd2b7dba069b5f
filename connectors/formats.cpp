#include "connectors/formats.hpp"

#include "base/errors.hpp"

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
  fail(ErrorKind::InvalidArgument,
       "{}: unknown format; the name must end in .parquet or .pq, or in .csv, .tsv or .txt, which "
       ".gz, .bz2 or .zst may follow, or be that of a directory of Parquet files",
       path.string());
}

std::unique_ptr<BatchSource> open_file(const std::filesystem::path& path) {
  return format_of(path) == FileFormat::Csv ? open_csv(path) : open_parquet(path);
}

Table read_csv(Runtime& runtime, const std::filesystem::path& path, const CsvOptions& options) {
  return runtime.new_table(*open_csv(path, options));
}

Table read_parquet(Runtime& runtime, const std::filesystem::path& path,
                   const ParquetOptions& options) {
  return runtime.new_table(*open_parquet(path, options));
}

Table read_file(Runtime& runtime, const std::filesystem::path& path) {
  return runtime.new_table(*open_file(path));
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
  StagedFile file(path);
  stage_csv(batch, file, options);
  file.commit();
}

void write_parquet(const Batch& batch, const std::filesystem::path& path) {
  StagedFile file(path);
  stage_parquet(batch, file);
  file.commit();
}

void write_file(const Batch& batch, const std::filesystem::path& path,
                const WriteOptions& options) {
  StagedFile file(path);
  write_file(batch, file, options);
  file.commit();
}

void write_file(const Batch& batch, StagedFile& file, const WriteOptions& options) {
  if (format_of(file.path()) == FileFormat::Csv) {
    stage_csv(batch, file, options);
  } else {
    stage_parquet(batch, file);
  }
}

} // namespace tickgraph
