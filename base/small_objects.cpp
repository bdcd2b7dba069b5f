#include "base/small_objects.hpp"

#include "base/thread_cache.hpp"

#include <new>

namespace tickgraph::small_objects {
namespace {

constexpr std::size_t step = 64;
constexpr std::size_t class_count = 3;

// The sanitizers watch only what goes back to malloc.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
constexpr std::size_t largest = 0;
#else
constexpr std::size_t largest = class_count * step;
#endif

void dispose(void* memory, std::size_t /*size_class*/) { ::operator delete(memory); }

using Cache = ThreadCache<class_count, 32, dispose>;

} // namespace

void* allocate(std::size_t bytes) {
  if (bytes > largest) {
    return ::operator new(bytes);
  }
  const std::size_t size_class = (bytes - 1) / step;
  void* cached = Cache::take(size_class);
  return cached != nullptr ? cached : ::operator new((size_class + 1) * step);
}

void free(void* memory, std::size_t bytes) noexcept {
  if (bytes > largest) {
    ::operator delete(memory);
  } else {
    Cache::give(memory, (bytes - 1) / step);
  }
}

} // namespace tickgraph::small_objects
