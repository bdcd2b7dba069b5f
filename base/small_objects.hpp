#pragma once

#include <cstddef>

/// Memory for messages, small deltas and the scratch of a few rows. A ten-row cycle makes and frees
/// dozens of these, so each thread keeps some at hand. Any thread may free one.
namespace tickgraph::small_objects {

void* allocate(std::size_t bytes);
void free(void* memory, std::size_t bytes) noexcept;

/// A base class whose objects live in such memory.
struct Allocated {
  static void* operator new(std::size_t bytes) { return allocate(bytes); }
  static void operator delete(void* memory, std::size_t bytes) { free(memory, bytes); }
};

} // namespace tickgraph::small_objects
