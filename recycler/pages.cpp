#include "recycler/pages.hpp"

#include "base/bits.hpp"

#include <sys/mman.h>

#include <mutex>
#include <new>
#include <vector>

namespace tickgraph::pages {
namespace {

constexpr std::size_t always_kept = 64;
/// A moved page may be a mapping of its own, and Linux allows a process 65,530 of those.
constexpr std::size_t most_moved = 16384;

std::byte* map(std::size_t count) {
  const std::size_t length = count * huge;
  void* mapped =
      mmap(nullptr, length + huge, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) {
    throw std::bad_alloc();
  }
  const std::size_t before = -reinterpret_cast<std::uintptr_t>(mapped) % huge;
  std::byte* aligned = static_cast<std::byte*>(mapped) + before;
  if (before > 0) {
    munmap(mapped, before);
  }
  munmap(aligned + length, huge - before);
  madvise(aligned, length, MADV_HUGEPAGE);
  return aligned;
}

class Pool {
public:
  void* take(std::size_t count) {
    const std::scoped_lock lock(mutex_);
    // With room for every page, giving one back cannot fail.
    spare_.reserve(std::bit_ceil(in_use_ + count + spare_.size()));
    std::byte* memory = nullptr;
    if (count == 1 && !spare_.empty()) {
      memory = spare_.back();
      spare_.pop_back();
    } else {
      memory = map(count);
      if (in_use_ + count <= most_moved) {
        move_spares(memory, count);
      }
    }
    in_use_ += count;
    return memory;
  }

  void give_back(std::byte* memory, std::size_t count) {
    const std::scoped_lock lock(mutex_);
    in_use_ -= count;
    for (std::size_t page = count; page-- > 0;) {
      spare_.push_back(memory + page * huge);
    }
    keep(std::max(always_kept, in_use_ / 2));
  }

  void trim() {
    const std::scoped_lock lock(mutex_);
    keep(0);
  }

private:
  /// Puts spare pages in the place of untouched ones, which changes page tables and copies nothing.
  void move_spares(std::byte* memory, std::size_t count) {
    for (std::size_t page = 0; page < count && !spare_.empty(); ++page) {
      if (mremap(spare_.back(), huge, huge, MREMAP_MAYMOVE | MREMAP_FIXED, memory + page * huge) ==
          MAP_FAILED) {
        // The target may be gone, and another thread may have mapped the hole.
        munmap(memory, page * huge);
        munmap(memory + (page + 1) * huge, (count - page - 1) * huge);
        throw std::bad_alloc();
      }
      spare_.pop_back();
    }
  }

  void keep(std::size_t count) {
    for (; spare_.size() > count; spare_.pop_back()) {
      munmap(spare_.back(), huge);
    }
  }

  std::mutex mutex_;
  std::size_t in_use_ = 0;
  std::vector<std::byte*> spare_;
};

/// Never destroyed, because the host's static objects may hold columns.
Pool& pool() {
  static auto* const pages = new Pool;
  return *pages;
}

} // namespace

void* take(std::size_t bytes) { return pool().take(divide_up(bytes, huge)); }

void give_back(void* memory, std::size_t bytes) noexcept {
  pool().give_back(static_cast<std::byte*>(memory), divide_up(bytes, huge));
}

void trim() { pool().trim(); }

} // namespace tickgraph::pages
