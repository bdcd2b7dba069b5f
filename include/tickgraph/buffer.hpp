#pragma once

#include <cstddef>
#include <utility>

namespace tickgraph {

/// Reference-counted memory from the engine's heap. Copies share it, and may be on any thread.
class Buffer {
public:
  Buffer() = default;
  /// Leaves the bytes unset.
  explicit Buffer(std::size_t bytes);
  Buffer(const Buffer& other) noexcept : data_(other.data_) {
    if (data_ != nullptr) {
      retain();
    }
  }
  Buffer(Buffer&& other) noexcept : data_(std::exchange(other.data_, nullptr)) {}
  Buffer& operator=(Buffer other) noexcept {
    std::swap(data_, other.data_);
    return *this;
  }
  ~Buffer() {
    if (data_ != nullptr) {
      release();
    }
  }

  explicit operator bool() const { return data_ != nullptr; }
  template <class T = std::byte> [[nodiscard]] T* data() const { return static_cast<T*>(data_); }
  [[nodiscard]] std::size_t size() const;
  /// Whether a write would be seen through another copy.
  [[nodiscard]] bool is_shared() const;

private:
  void retain() const noexcept;
  void release() const noexcept;

  void* data_ = nullptr;
};

} // namespace tickgraph
