#pragma once

#include "operators/join/join_columns.hpp"
#include "operators/operator.hpp"

namespace tickgraph {

/// The rows of `table` whose key is in `filter`, or with `keeps_matches` false, is not. Its parents
/// are those two.
OperatorPtr make_where_in(const EnvironmentPtr& environment, const TablePtr& table,
                          const TablePtr& filter, const JoinKeys& keys, bool keeps_matches);

} // namespace tickgraph
