#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

namespace tickgraph {

/// The bytes that all accounts of one runtime hold together, and their limit.
class MemoryBudget {
public:
  explicit MemoryBudget(std::size_t limit) : limit_(limit) {}

  /// Sets what to call, before refusing an allocation, to free memory that is merely cached.
  void on_pressure(std::function<void()> relieve) { relieve_ = std::move(relieve); }
  [[nodiscard]] std::size_t bytes() const { return bytes_.load(std::memory_order_relaxed); }

  /// Throws `ErrorKind::OutOfMemory` if that would pass the limit.
  void take(std::size_t bytes);
  void give_back(std::size_t bytes) { bytes_.fetch_sub(bytes, std::memory_order_relaxed); }

private:
  std::size_t limit_;
  std::atomic<std::size_t> bytes_ = 0;
  std::function<void()> relieve_;
};

/// The bytes that one table, or the recyclers, allocated and that are not yet freed.
class MemoryAccount {
public:
  struct Ledger;

  explicit MemoryAccount(std::shared_ptr<MemoryBudget> budget);
  MemoryAccount(const MemoryAccount&) = delete;
  MemoryAccount& operator=(const MemoryAccount&) = delete;
  ~MemoryAccount();

  [[nodiscard]] std::size_t bytes() const;

  /// The account that this thread's allocations are charged to, if any.
  static const MemoryAccount* current();

  /// Makes an account, or none, the current one while it lives.
  class Use {
  public:
    explicit Use(const MemoryAccount* account);
    Use(const Use&) = delete;
    Use& operator=(const Use&) = delete;
    ~Use();

  private:
    const MemoryAccount* outer_;
  };

  [[nodiscard]] Ledger* ledger() const { return ledger_; }

private:
  Ledger* ledger_;
};

/// Memory for table data, charged to the current account. Any thread may free it.
namespace heap {

[[nodiscard]] void* allocate(std::size_t bytes);
void free(void* memory) noexcept;
/// Charges memory that has no account, such as a block that the host filled, to the current one.
void adopt(void* memory);
/// Returns to the system what the heap keeps for reuse.
void trim();

} // namespace heap

template <class T> struct HeapAllocator {
  using value_type = T;

  HeapAllocator() = default;
  template <class U> HeapAllocator(const HeapAllocator<U>& /*other*/) {}

  // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a pointer
  T* allocate(std::size_t count) { return static_cast<T*>(heap::allocate(count * sizeof(T))); }
  void deallocate(T* memory, std::size_t /*count*/) noexcept {
    heap::free(static_cast<void*>(memory));
  }
  bool operator==(const HeapAllocator&) const = default;
};

/// The container for state that grows with a table: it is accounted, and on huge pages when large.
template <class T> using Array = std::vector<T, HeapAllocator<T>>;

} // namespace tickgraph
