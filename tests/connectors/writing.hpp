#pragma once

#include <tickgraph/batch.hpp>

#include <filesystem>

namespace tickgraph::testing {

/// How some other writer might lay out a Parquet file.
struct Layout {
  std::size_t group_rows = 100;
  bool statistics = true;
  bool dictionaries = true;
  /// A column chunk goes on in plain pages once its dictionary has this many bytes.
  std::int64_t dictionary_bytes = 1 << 20;
  /// Declares the row groups sorted by this column.
  std::string sorted_by{};
  bool descending = false;
  /// Columns of ints and longs whose bits are to be stored as unsigned.
  std::vector<std::string> unsigned_columns{};
  /// Cuts the statistics of strings that have `long_text` bytes down to three.
  bool truncates = false;
  /// Adds a column of structs, "Nested".
  bool has_struct = false;
  /// Adds a column "V" of the type list<null>, with one element in each row.
  bool has_null_lists = false;
};

inline constexpr std::size_t long_text = 11;

/// Also makes the folders.
std::filesystem::path write_as(const std::filesystem::path& path, const Batch& batch,
                               const Layout& layout = {});

/// How many bytes this process has read from files.
std::size_t bytes_read();

} // namespace tickgraph::testing
