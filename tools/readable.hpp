#pragma once

#include <tickgraph/time.hpp>

#include <fmt/core.h>

namespace tickgraph {

inline std::string readable(Duration duration) {
  const auto nanos = static_cast<double>(duration.count());
  return nanos < 1e6   ? fmt::format("{:.1f} µs", nanos / 1e3)
         : nanos < 1e9 ? fmt::format("{:.1f} ms", nanos / 1e6)
                       : fmt::format("{:.2f} s", nanos / 1e9);
}

inline std::string readable_bytes(std::size_t bytes) {
  const auto size = static_cast<double>(bytes);
  return size < 1e6   ? fmt::format("{:.1f} kB", size / 1e3)
         : size < 1e9 ? fmt::format("{:.1f} MB", size / 1e6)
                      : fmt::format("{:.2f} GB", size / 1e9);
}

} // namespace tickgraph
