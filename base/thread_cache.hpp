#pragma once

#include <array>
#include <cstddef>

namespace tickgraph {

/// Up to `Most` free pieces of each size class, for the calling thread. `Dispose` gets the others,
/// and those that are left when the thread ends.
template <std::size_t Classes, std::size_t Most, void (*Dispose)(void*, std::size_t)>
class ThreadCache {
public:
  /// Null if it has none.
  static void* take(std::size_t size_class) {
    std::size_t& count = state.counts[size_class];
    return count > 0 ? state.pieces[size_class][--count] : nullptr;
  }

  static void give(void* piece, std::size_t size_class) {
    State& own = state;
    if (own.counts[size_class] < own.room || (!own.was_opened && open())) [[likely]] {
      own.pieces[size_class][own.counts[size_class]++] = piece;
    } else {
      Dispose(piece, size_class);
    }
  }

  static void empty() {
    for (std::size_t size_class = 0; size_class < Classes; ++size_class) {
      while (void* piece = take(size_class)) {
        Dispose(piece, size_class);
      }
    }
  }

private:
  // Trivial, so that it can still be asked after the thread's other objects are destroyed.
  struct State {
    std::array<std::size_t, Classes> counts;
    std::size_t room;
    bool was_opened;
    std::array<std::array<void*, Most>, Classes> pieces;
  };

  struct Closer {
    ~Closer() {
      state.room = 0;
      empty();
    }
  };

  static bool open() {
    thread_local const Closer closer;
    state.room = Most;
    return state.was_opened = true;
  }

  static inline thread_local State state{};
};

} // namespace tickgraph
