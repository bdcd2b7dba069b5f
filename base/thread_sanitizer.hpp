#pragma once

// ThreadSanitizer cannot see the hand-offs inside CAF's library, which is not built for it, and it
// takes Boost.Lockfree's reuse of nodes for a race. So it is told to skip the memory accesses of
// those two, and is told of CAF's hand-offs. Our own code is checked in full, with no suppressions.

#ifdef __SANITIZE_THREAD__
#include <sanitizer/tsan_interface.h>

extern "C" {
void AnnotateIgnoreReadsBegin(const char* file, int line);
void AnnotateIgnoreReadsEnd(const char* file, int line);
}
#endif

namespace tickgraph::tsan {

#ifdef __SANITIZE_THREAD__

inline void hand_over(const void* token) { __tsan_release(const_cast<void*>(token)); }
inline void take_over(const void* token) { __tsan_acquire(const_cast<void*>(token)); }

/// Sets whether this thread's accesses are checked, for as long as it lives.
class Checking {
public:
  explicit Checking(bool checks) : outer_(is_checking) { set(checks); }
  Checking(const Checking&) = delete;
  Checking& operator=(const Checking&) = delete;
  ~Checking() { set(outer_); }

private:
  static void set(bool checks) {
    if (checks != is_checking) {
      is_checking = checks;
      // Despite their names, these cover writes too.
      (checks ? AnnotateIgnoreReadsEnd : AnnotateIgnoreReadsBegin)(__FILE__, __LINE__);
    }
  }

  static inline thread_local bool is_checking = true;
  bool outer_;
};

#else

inline void hand_over(const void* /*token*/) {}
inline void take_over(const void* /*token*/) {}

struct [[maybe_unused]] Checking {
  explicit Checking(bool /*checks*/) {}
};

#endif

} // namespace tickgraph::tsan
