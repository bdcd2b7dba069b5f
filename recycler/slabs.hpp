#pragma once

#include <cstddef>

/// Block-sized memory, cut from huge pages. Filling a new column is otherwise mostly page faults,
/// and reading one at random mostly TLB misses. Like malloc, it serves the whole process.
namespace tickgraph::slabs {

inline constexpr std::size_t smallest = 4096;
inline constexpr std::size_t largest = 32768;
/// Each piece has this many bytes beyond those asked for, for a header.
inline constexpr std::size_t extra = 64;

/// A cache-aligned piece for up to `largest` bytes.
void* allocate(std::size_t bytes);
void free(void* piece, std::size_t bytes) noexcept;

/// Empties this thread's cache, and unmaps the pages that are free.
void trim();

} // namespace tickgraph::slabs
