#pragma once

#include <tickgraph/connectors.hpp>

namespace tickgraph {

/// What a file's name says of its content.
struct FileName {
  explicit FileName(const std::filesystem::path& path);

  [[nodiscard]] bool is_parquet() const {
    return (extension == ".parquet" || extension == ".pq") && compression.empty();
  }

  /// In lower case, and before any for the compression: ".csv" of "a.CSV.gz".
  std::string extension;
  /// Arrow's name for the codec, or empty.
  std::string_view compression;
};

/// Names that formulas can use, all different: "Trade Price" becomes Trade_Price.
std::vector<std::string> usable_names(const std::vector<std::string>& names);

/// The column that `name` means, as the file or as the table spells it.
std::size_t find_column(const std::string& name, const std::vector<std::string>& in_file);

// These write to `file`, which will be called `name`. Their errors lack that name.
std::unique_ptr<BatchSink> csv_sink(const std::filesystem::path& file,
                                    const std::filesystem::path& name, const Schema& schema,
                                    const WriteOptions& options);
std::unique_ptr<BatchSink> json_sink(const std::filesystem::path& file,
                                     const std::filesystem::path& name, const Schema& schema);
std::unique_ptr<BatchSink> parquet_sink(const std::filesystem::path& file, const Schema& schema);

} // namespace tickgraph
