#pragma once

#include "connectors/csv/rows.hpp"

#include <tickgraph/connectors.hpp>

namespace tickgraph::csv {

/// Where the table lies in a file.
struct Layout {
  /// Looks at the first rows.
  static Layout find(const TextFile& file, const CsvOptions& options);

  [[nodiscard]] Dialect dialect(const CsvOptions& options) const {
    return {{delimiter, options.quoting}, names.size(), quotes_words, options.skip_totals};
  }
  // These start at the first row of data.
  [[nodiscard]] Text open_text(const TextFile& file) const;
  [[nodiscard]] RowReader open(const TextFile& file, const CsvOptions& options) const;

  char delimiter = ',';
  std::int64_t lines_above_data = 0;
  /// As the file has them; empty where it has none.
  std::vector<std::string> names{};
  /// Whether plain words are in quotes. If they are not, quotes around a number mark it as text.
  bool quotes_words = false;
};

} // namespace tickgraph::csv
