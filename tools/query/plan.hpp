#pragma once

#include "tools/query/sources.hpp"

namespace tickgraph {

/// One table as a query file describes it.
struct TablePlan {
  /// The table's object, whose key is its name.
  const Json* table;
  /// The member that says where its rows come from.
  const Json* source;
  /// A null pointer if they come from other tables.
  const SourceKind* kind;
  /// Each is the one member of a step.
  std::vector<const Json*> steps;

  /// Where an error is. Step 0 is the source.
  [[nodiscard]] std::string context(std::size_t step) const;
};

/// Checks the shape of each table, and orders them so that each follows those that it reads.
/// Otherwise they keep the file's order. The plans point into `tables`.
std::vector<TablePlan> plan_tables(const Json& tables);

} // namespace tickgraph
