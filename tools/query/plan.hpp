#pragma once

#include "tools/query/sources.hpp"

namespace tickgraph {

/// One table as a query file describes it.
struct TablePlan {
  /// The table's object, whose key is its name.
  const Json* table;
  /// The member that says where its rows come from.
  const Json* source;
  /// A null pointer if they come from another table.
  const SourceKind* kind;
  std::span<const Json> steps;
};

/// Checks the shape of each table, and orders them so that each follows the one that it reads.
/// Otherwise they keep the file's order. The plans point into `tables`.
std::vector<TablePlan> plan_tables(const Json& tables);

} // namespace tickgraph
