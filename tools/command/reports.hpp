#pragma once

#include "tools/query/query.hpp"

namespace tickgraph {

/// Each graph's cycle times, and the tables that took most of them.
std::string describe_timing(const Query& query);
std::string describe_settings();

} // namespace tickgraph
