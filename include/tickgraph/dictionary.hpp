#pragma once

#include <tickgraph/buffer.hpp>

#include <atomic>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

namespace tickgraph {

/// The byte strings that the codes of a string, bytes or vector chunk stand for. It only grows, and
/// code 0 is always the empty string.
/// Threads: one may append while any others read the codes that they were given.
class Dictionary {
public:
  /// With `distinct`, the owner promises to append no entry twice, so that codes can serve as keys.
  explicit Dictionary(bool distinct = false);

  /// Copies `entry` and returns its code.
  std::uint32_t append(std::string_view entry);

  [[nodiscard]] std::uint32_t size() const { return size_.load(std::memory_order_acquire); }
  /// Indexed by code. It stays valid, but lacks the entries appended after this call.
  [[nodiscard]] const std::string_view* entries() const {
    return entries_.load(std::memory_order_acquire);
  }
  [[nodiscard]] std::string_view operator[](std::uint32_t code) const { return entries()[code]; }
  [[nodiscard]] bool is_distinct() const { return distinct_; }
  /// The memory that the entries take. For the thread that appends.
  [[nodiscard]] std::size_t bytes() const {
    return text_bytes_ + size() * sizeof(std::string_view);
  }

private:
  void grow_entries();
  char* reserve_text(std::size_t bytes);

  std::atomic<std::string_view*> entries_ = nullptr;
  std::atomic<std::uint32_t> size_ = 0;
  std::size_t capacity_ = 0;
  char* free_text_ = nullptr;
  std::size_t free_bytes_ = 0;
  std::size_t text_bytes_ = 0;
  /// The text, and every entry array so far: a reader may still be in an old one.
  std::vector<Buffer> buffers_;
  bool distinct_;
};

using DictionaryPtr = std::shared_ptr<const Dictionary>;

} // namespace tickgraph
