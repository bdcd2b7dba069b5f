#pragma once

#include "tools/query/query.hpp"

namespace tickgraph {

/// Each table with its graph, its steps and its columns.
std::string describe_tables(const Query& query);
/// Each graph's cycle times, and the tables that took most of them.
std::string describe_timing(const Query& query);
std::string describe_settings(const Settings& settings);

} // namespace tickgraph
