#include "recycler/heap.hpp"

#include "base/errors.hpp"
#include "base/small_objects.hpp"
#include "recycler/charge_hook.hpp"
#include "recycler/pages.hpp"
#include "recycler/slabs.hpp"

#include <tickgraph/buffer.hpp>

#include <malloc.h>

#include <new>

namespace tickgraph {

/// Lives until its account and all its memory are gone: the account itself counts as one byte.
struct MemoryAccount::Ledger {
  std::shared_ptr<MemoryBudget> budget;
  std::atomic<std::size_t> held = 1;

  void charge(std::size_t bytes) {
    budget->take(bytes);
    held.fetch_add(bytes, std::memory_order_relaxed);
  }

  void refund(std::size_t bytes) {
    budget->give_back(bytes);
    drop(bytes);
  }

  void drop(std::size_t bytes) {
    if (held.fetch_sub(bytes, std::memory_order_acq_rel) == bytes) {
      delete this;
    }
  }
};

namespace {

using Ledger = MemoryAccount::Ledger;

/// Counting the scratch of a few rows would cost more than computing on it.
constexpr std::size_t most_uncharged_bytes = 128;

thread_local const MemoryAccount* current_account = nullptr;
std::atomic<void (*)()> charge_hook = nullptr;

/// Lies just before the memory that `heap::allocate` returns.
struct alignas(16) Header {
  std::atomic<Ledger*> ledger;
  std::size_t bytes;
  std::atomic<std::uint32_t> references;
};

Header& header_of(void* memory) { return static_cast<Header*>(memory)[-1]; }

enum class Origin : std::uint8_t { Malloc, Slab, Map };

Origin origin_for([[maybe_unused]] std::size_t bytes) {
  // The sanitizers watch only what comes from malloc.
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
  if (bytes > slabs::smallest / 2 && bytes <= slabs::largest) {
    return Origin::Slab;
  }
  if (bytes >= pages::huge) {
    return Origin::Map;
  }
#endif
  return Origin::Malloc;
}

std::byte* obtain(std::size_t bytes) {
  switch (origin_for(bytes)) {
  case Origin::Slab:
    return static_cast<std::byte*>(slabs::allocate(bytes)) + slabs::extra;
  case Origin::Map:
    return static_cast<std::byte*>(pages::take(bytes + slabs::extra)) + slabs::extra;
  default:
    return static_cast<std::byte*>(small_objects::allocate(bytes + sizeof(Header))) +
           sizeof(Header);
  }
}

void dispose(std::byte* memory, std::size_t bytes) {
  switch (origin_for(bytes)) {
  case Origin::Slab:
    slabs::free(memory - slabs::extra, bytes);
    break;
  case Origin::Map:
    pages::give_back(memory - slabs::extra, bytes + slabs::extra);
    break;
  default:
    small_objects::free(memory - sizeof(Header), bytes + sizeof(Header));
  }
}

std::size_t charge_for(std::size_t bytes) { return bytes + sizeof(Header); }

} // namespace

void heap::set_charge_hook(void (*hook)()) { charge_hook = hook; }

void MemoryBudget::take(std::size_t bytes) {
  if (const auto hook = charge_hook.load(std::memory_order_relaxed)) [[unlikely]] {
    hook();
  }
  if (bytes_.fetch_add(bytes, std::memory_order_relaxed) + bytes <= limit_) {
    return;
  }
  if (relieve_) {
    relieve_();
  }
  if (this->bytes() > limit_) {
    give_back(bytes);
    fail(ErrorKind::OutOfMemory,
         "it needs {} more bytes, but tables already hold {} of the runtime's memory_limit of {}",
         bytes, this->bytes(), limit_);
  }
}

MemoryAccount::MemoryAccount(std::shared_ptr<MemoryBudget> budget)
    : ledger_(new Ledger{std::move(budget)}) {}

MemoryAccount::~MemoryAccount() { ledger_->drop(1); }

std::size_t MemoryAccount::bytes() const {
  return ledger_->held.load(std::memory_order_relaxed) - 1;
}

const MemoryAccount* MemoryAccount::current() { return current_account; }

MemoryAccount::Use::Use(const MemoryAccount* account)
    : outer_(std::exchange(current_account, account)) {}

MemoryAccount::Use::~Use() { current_account = outer_; }

void* heap::allocate(std::size_t bytes) {
  const MemoryAccount* account = bytes > most_uncharged_bytes ? current_account : nullptr;
  Ledger* ledger = account != nullptr ? account->ledger() : nullptr;
  if (ledger != nullptr) {
    ledger->charge(charge_for(bytes));
  }
  try {
    std::byte* memory = obtain(bytes);
    new (&header_of(memory)) Header{ledger, bytes, 1};
    return memory;
  } catch (const std::bad_alloc&) {
    if (ledger != nullptr) {
      ledger->refund(charge_for(bytes));
    }
    throw;
  }
}

void heap::free(void* memory) noexcept {
  const Header& header = header_of(memory);
  if (Ledger* ledger = header.ledger.load(std::memory_order_acquire)) {
    ledger->refund(charge_for(header.bytes));
  }
  dispose(static_cast<std::byte*>(memory), header.bytes);
}

void heap::adopt(void* memory) {
  Header& header = header_of(memory);
  Ledger* owner = header.ledger.load(std::memory_order_relaxed);
  if (owner != nullptr || current_account == nullptr) {
    return;
  }
  Ledger* ledger = current_account->ledger();
  ledger->charge(charge_for(header.bytes));
  if (!header.ledger.compare_exchange_strong(owner, ledger, std::memory_order_acq_rel)) {
    ledger->refund(charge_for(header.bytes));
  }
}

void heap::trim() {
  slabs::trim();
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

Buffer::Buffer(std::size_t bytes) : data_(heap::allocate(bytes)) {}

std::size_t Buffer::size() const { return header_of(data_).bytes; }

bool Buffer::is_shared() const {
  return header_of(data_).references.load(std::memory_order_acquire) > 1;
}

void Buffer::retain() const noexcept {
  header_of(data_).references.fetch_add(1, std::memory_order_relaxed);
}

void Buffer::release() const noexcept {
  if (!is_shared() || header_of(data_).references.fetch_sub(1, std::memory_order_acq_rel) == 1) {
    heap::free(data_);
  }
}

} // namespace tickgraph
