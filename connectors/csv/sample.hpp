#pragma once

#include "connectors/csv/rows.hpp"

#include <tickgraph/connectors.hpp>

namespace tickgraph::csv {

/// The first rows that are not blank, as one delimiter splits them.
struct Sample {
  struct Row : LooseRow {
    std::string_view text;
    std::int64_t line;
    std::int64_t next_line;
  };

  Sample(std::string_view text, std::int64_t line, Syntax syntax);

  /// Titles and notes begin in the first column and fill at most half of the table's columns.
  [[nodiscard]] const Row& first_of_table() const;

  char delimiter;
  std::vector<Row> rows;
  /// The usual number of cells.
  std::size_t width = 1;
  /// Of the rows that have it. A wrong delimiter splits a cell of several lines into more rows.
  std::int64_t agreeing_lines = 0;
  bool has_stray_quote = false;
};

/// By the delimiter that the rows agree on. Throws where that would be a guess.
Sample best_sample(const Text& text, bool is_tsv, const CsvOptions& options);

} // namespace tickgraph::csv
