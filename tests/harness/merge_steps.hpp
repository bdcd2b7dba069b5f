#pragma once

#include "tests/harness/steps.hpp"

/// The merges, each with its naive twin.
namespace tickgraph::harness {

Step merge_with(std::vector<Query> others);
Step merge_sorted_with(std::vector<Query> others, const Strings& order_by,
                       const std::vector<SortDirection>& order = {});

} // namespace tickgraph::harness
