#include "base/errors.hpp"

#include <tickgraph/dictionary.hpp>

#include <algorithm>
#include <limits>

namespace tickgraph {

Dictionary::Dictionary(bool distinct) : distinct_(distinct) {
  buffers_.reserve(4);
  append({});
}

std::uint32_t Dictionary::append(std::string_view entry) {
  const std::uint32_t code = size_.load(std::memory_order_relaxed);
  if (code == capacity_) {
    grow_entries();
  }
  char* text = reserve_text(entry.size());
  entry.copy(text, entry.size());
  entries_.load(std::memory_order_relaxed)[code] = {text, entry.size()};
  size_.store(code + 1, std::memory_order_release);
  return code;
}

void Dictionary::grow_entries() {
  if (capacity_ > std::numeric_limits<std::uint32_t>::max() / 2) {
    fail(ErrorKind::OutOfMemory, "a column has more than {} distinct values", capacity_);
  }
  const std::size_t capacity = capacity_ == 0 ? 16 : capacity_ * (capacity_ < 4096 ? 4 : 2);
  auto* larger =
      buffers_.emplace_back(capacity * sizeof(std::string_view)).data<std::string_view>();
  std::uninitialized_copy_n(entries_.load(std::memory_order_relaxed), capacity_, larger);
  entries_.store(larger, std::memory_order_release);
  capacity_ = capacity;
}

char* Dictionary::reserve_text(std::size_t bytes) {
  if (bytes > free_bytes_ || free_text_ == nullptr) {
    const std::size_t page = std::max(bytes, std::clamp<std::size_t>(text_bytes_, 256, 32768));
    free_text_ = buffers_.emplace_back(page).data<char>();
    free_bytes_ = page;
  }
  text_bytes_ += bytes;
  free_bytes_ -= bytes;
  return std::exchange(free_text_, free_text_ + bytes);
}

} // namespace tickgraph
