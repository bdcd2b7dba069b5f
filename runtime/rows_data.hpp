#pragma once

#include "operators/operator.hpp"

#include <tickgraph/rows.hpp>

namespace tickgraph {

/// What a `Rows` reads.
struct RowsData {
  EnvironmentPtr environment;
  TablePtr table;
  RowSet rows;
  Version version = Version::Current;
  /// For rows of a live table: they can be read only while `*calls` is `call`.
  std::shared_ptr<const std::atomic<std::uint64_t>> calls{};
  std::uint64_t call = 0;
};

/// All the rows of a static or frozen table.
std::shared_ptr<const RowsData> all_rows(EnvironmentPtr environment, TablePtr table);

} // namespace tickgraph
