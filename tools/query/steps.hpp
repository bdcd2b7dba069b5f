#pragma once

#include "tools/query/json.hpp"

#include <tickgraph/hierarchical_table.hpp>
#include <tickgraph/partitioned_table.hpp>

namespace tickgraph {

/// A tree or a rollup, with the nodes to show of it.
struct ExpandedTable {
  HierarchicalTable table;
  Expansion expansion;
};

/// What a step gives.
using Result = std::variant<Table, PartitionedTable, ExpandedTable>;

/// The argument to pass where a step has the name of a table.
using TableByName = std::function<Argument(const std::string&)>;

/// The one member of each of `steps`, which is an array.
std::vector<const Json*> calls_of(const Json& steps);

/// The operation that a member such as "where": "X > 0" stands for.
Operation operation_of(const Json& call, const TableByName& table);
/// Calls `visit(name, place)` for each table that a step names, also inside a transform.
void for_each_table_in(const Json& call,
                       const std::function<void(const std::string&, const Json&)>& visit);

/// Throws if the step cannot follow `input`.
Result apply_step(const Result& input, const Json& call, const Params& params,
                  const TableByName& table);

/// Throws unless it is a plain table.
const Table& plain_table(const Result& result, std::string_view name);
/// Its node in the graph, which has its name and fails with it. Its rows mean nothing.
Table node_of(const Result& result);

/// The columns of `rows_of`.
Schema schema_of(const Result& result);
/// Of a partitioned table, its merged rows after any keys that they lack. Of a hierarchy, its
/// visible nodes.
Batch rows_of(const Result& result);
std::string to_string(const Result& result, const PrintOptions& options);

} // namespace tickgraph
