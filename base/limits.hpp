#pragma once

#include <cstddef>

/// Limits that several parts of the engine enforce. docs/limits.md has them all.
namespace tickgraph {

inline constexpr std::size_t longest_row_mib = 64;

/// Throws if a table may not have so many columns.
void check_column_count(std::size_t count);

/// The machine's memory in bytes, or the cap on this container or process if that is less.
std::size_t usable_memory();

} // namespace tickgraph
