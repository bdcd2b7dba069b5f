#pragma once

#include "operators/keys/sort_keys.hpp"
#include "operators/operations.hpp"

namespace tickgraph {

/// How the rows that a cycle brings lie in the parent. A few sorted runs are merged, not sorted.
enum class Arrivals : std::uint8_t { InAnyOrder, InSortedRuns };

/// The columns that the argument `order_by` names. There is a direction for each, or none.
std::vector<SortColumn> sort_columns(const Request& request, std::vector<std::string> directions,
                                     const char* by_default = "ascending");

OperatorPtr make_sort(const EnvironmentPtr& environment, const TablePtr& parent,
                      const std::vector<SortColumn>& columns,
                      Arrivals arrivals = Arrivals::InAnyOrder);

} // namespace tickgraph
