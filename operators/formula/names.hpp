#pragma once

#include <string_view>

namespace tickgraph {

bool is_identifier(std::string_view name);
/// Throws unless formulas could refer to a new column by this name.
void check_column_name(std::string_view name);

} // namespace tickgraph
