#pragma once

#include <tickgraph/hierarchical_table.hpp>
#include <tickgraph/partitioned_table.hpp>

#include <variant>

namespace tickgraph {

/// A tree or a rollup, with the nodes to show of it.
struct ExpandedTable {
  HierarchicalTable table;
  Expansion expansion;
};

using StepResult = std::variant<Table, PartitionedTable, ExpandedTable>;

/// Throws unless it is a plain table.
const Table& plain_table(const StepResult& result, std::string_view name);
/// Its node in the graph, which has its name and fails with it. Its rows mean nothing.
Table node_of(const StepResult& result);

/// The columns of `rows_of`.
Schema schema_of(const StepResult& result);
/// Of a partitioned table, its merged rows after any keys that they lack. Of a hierarchy, its
/// visible nodes.
Batch rows_of(const StepResult& result);
std::string to_string(const StepResult& result, const PrintOptions& options);

} // namespace tickgraph
