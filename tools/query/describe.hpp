#pragma once

#include "tools/query/query.hpp"

namespace tickgraph {

/// Each table's graph, steps, columns and filters, as `tickgraph check` prints them.
std::string describe_tables(const Query& query);

} // namespace tickgraph
