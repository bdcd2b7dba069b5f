#pragma once

#include <tickgraph/value.hpp>

#include <filesystem>

namespace tickgraph {

/// The Parquet files at a path, with the values that their folders' names give them.
struct Partitions {
  /// Of a file, or of a directory and all beneath it.
  explicit Partitions(const std::filesystem::path& path);

  struct Key {
    std::string name;
    Type type;
    /// One for each file.
    std::vector<Value> values;
  };

  /// In the order of their paths, in which digits count as numbers.
  std::vector<std::filesystem::path> files;
  std::vector<Key> keys;
};

} // namespace tickgraph
