#pragma once

#include "storage/interner.hpp"

#include <tickgraph/chunk.hpp>

#include <functional>
#include <mutex>
#include <optional>

namespace tickgraph {

/// The strings that repeat in one column, for all its row groups and files. Threads: any.
class SharedStrings {
public:
  /// A row for each text, in a dictionary that lasts until it has grown large. `bytes` is what they
  /// would take in one of their own.
  Chunk intern(Type type, std::size_t count, std::size_t bytes,
               const std::function<std::string_view(std::size_t)>& text_at);

private:
  std::mutex mutex_;
  std::optional<Interner> interner_;
  std::size_t largest_page_ = 0;
};

} // namespace tickgraph
