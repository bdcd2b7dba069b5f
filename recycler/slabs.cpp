#include "recycler/slabs.hpp"

#include "base/bits.hpp"
#include "base/thread_cache.hpp"
#include "recycler/pages.hpp"

#include <boost/intrusive/list.hpp>

#include <array>
#include <mutex>
#include <new>

namespace tickgraph::slabs {
namespace {

constexpr std::size_t class_count = 4;
constexpr std::size_t most_cached_pieces = 8;

std::size_t class_of(std::size_t bytes) { return std::bit_width((bytes - 1) / smallest); }
std::size_t piece_bytes(std::size_t size_class) { return (smallest << size_class) + extra; }

struct FreePiece {
  FreePiece* next;
};

/// The header of a huge page that is cut into pieces of one size.
struct alignas(64) Slab : boost::intrusive::list_base_hook<> {
  FreePiece* freed = nullptr;
  std::size_t untouched = sizeof(Slab);
  std::size_t in_use = 0;

  [[nodiscard]] bool is_full(std::size_t piece) const {
    return freed == nullptr && untouched + piece > pages::huge;
  }
};

class SlabHeap {
public:
  void* allocate(std::size_t size_class) {
    const std::size_t piece = piece_bytes(size_class);
    auto& open = open_[size_class];
    std::unique_lock lock(mutex_);
    if (open.empty()) {
      lock.unlock(); // The first touch may clear two megabytes.
      Slab& fresh = *new (pages::take(pages::huge)) Slab;
      lock.lock();
      open.push_front(fresh);
    }
    Slab& slab = open.front();
    void* result = slab.freed;
    if (result != nullptr) {
      slab.freed = slab.freed->next;
    } else {
      result = reinterpret_cast<std::byte*>(&slab) + slab.untouched;
      slab.untouched += piece;
    }
    ++slab.in_use;
    if (slab.is_full(piece)) {
      open.pop_front();
    }
    return result;
  }

  void free(void* piece, std::size_t size_class) {
    const std::size_t offset = reinterpret_cast<std::uintptr_t>(piece) % pages::huge;
    Slab& slab = *reinterpret_cast<Slab*>(static_cast<std::byte*>(piece) - offset);
    auto& open = open_[size_class];
    const std::scoped_lock lock(mutex_);
    if (slab.is_full(piece_bytes(size_class))) {
      open.push_front(slab);
    }
    slab.freed = new (piece) FreePiece{slab.freed};
    if (--slab.in_use == 0) {
      open.erase(open.iterator_to(slab));
      pages::give_back(&slab, pages::huge);
    }
  }

private:
  std::mutex mutex_;
  std::array<boost::intrusive::list<Slab>, class_count> open_;
};

/// Never destroyed, because the host's static objects may hold columns.
SlabHeap& slab_heap() {
  static auto* const heap = new SlabHeap;
  return *heap;
}

void dispose(void* piece, std::size_t size_class) { slab_heap().free(piece, size_class); }

/// Keeps the scratch chunks of a formula in this core's cache, and away from the lock.
using Cache = ThreadCache<class_count, most_cached_pieces, dispose>;

} // namespace

void* allocate(std::size_t bytes) {
  void* cached = Cache::take(class_of(bytes));
  return cached != nullptr ? cached : slab_heap().allocate(class_of(bytes));
}

void free(void* piece, std::size_t bytes) noexcept { Cache::give(piece, class_of(bytes)); }

void trim() {
  Cache::empty();
  pages::trim();
}

} // namespace tickgraph::slabs
