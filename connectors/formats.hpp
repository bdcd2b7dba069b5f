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

void stage_csv(const Batch& batch, StagedFile& file, const WriteOptions& options);
void stage_parquet(const Batch& batch, StagedFile& file);

} // namespace tickgraph
