#pragma once

#include <tickgraph/connectors.hpp>

#include <algorithm>

namespace tickgraph {

/// What a file's name says of its content.
struct FileName {
  explicit FileName(const std::filesystem::path& path);

  [[nodiscard]] bool is_parquet() const {
    return (extension == ".parquet" || extension == ".pq") && compression.empty();
  }
  [[nodiscard]] bool says_tabs() const { return extension == ".tsv"; }

  /// In lower case, and before any for the compression: ".csv" of "a.CSV.gz".
  std::string extension;
  /// Arrow's name for the codec, or empty.
  std::string_view compression;
};

/// Few enough that their text stays in the processor's cache.
inline std::size_t rows_to_spell_at_once(std::size_t columns) {
  return std::clamp<std::size_t>(32768 / columns, 64, block_rows);
}

// These write to `file`, which will be called `name`. Their errors lack that name.
std::unique_ptr<BatchSink> csv_sink(const std::filesystem::path& file,
                                    const std::filesystem::path& name, const Schema& schema,
                                    const WriteOptions& options);
std::unique_ptr<BatchSink> json_sink(const std::filesystem::path& file,
                                     const std::filesystem::path& name, const Schema& schema);
std::unique_ptr<BatchSink> parquet_sink(const std::filesystem::path& file, const Schema& schema);

} // namespace tickgraph
