#pragma once

#include <cstddef>

/// Huge pages for the whole process. Having the system clear a page costs more than most operators
/// spend on filling it, so freed pages are kept: half as many as are in use, or at least 128 MB.
namespace tickgraph::pages {

inline constexpr std::size_t huge = std::size_t{2} << 20;

/// Whole, aligned pages with any content.
void* take(std::size_t bytes);
void give_back(void* memory, std::size_t bytes) noexcept;

/// Unmaps the pages that are kept.
void trim();

} // namespace tickgraph::pages
