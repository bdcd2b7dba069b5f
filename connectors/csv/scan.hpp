#pragma once

// Passes over a whole file, whose blocks of rows are parsed side by side.

#include "base/executor.hpp"
#include "connectors/csv/columns.hpp"

namespace tickgraph::csv {

/// A file, and what its first rows show.
struct File : TextFile {
  File(std::filesystem::path name, CsvOptions given);

  CsvOptions options;
  std::optional<TimeZone> zone;
  Layout layout;
};

/// Goes through all the rows in bounded memory, and throws where they allow no plan or more than
/// one.
std::vector<ColumnPlan> find_plans(const File& file);

/// Reads the rows as those plans say. One pass finds the plans and reads the columns that the first
/// rows foretold; only others take a second.
Batch read_all_rows(const File& file, Executor& executor);

} // namespace tickgraph::csv
