#pragma once

#include <string_view>

namespace tickgraph {

bool is_name_part(char32_t letter);
/// The bytes at the start of `text` that could be part of a name.
std::size_t name_size(std::string_view text);
bool is_identifier(std::string_view name);
/// Whether it means something else in a formula.
bool is_reserved(std::string_view name);
/// Throws unless formulas could refer to a new column by this name.
void check_column_name(std::string_view name);

} // namespace tickgraph
