#pragma once

#include <cstdio>
#include <string_view>

namespace tickgraph {

/// Some lines at the cursor of a terminal, which are drawn over and at last erased. It leaves the
/// terminal in no special mode between calls, so a killed process spoils nothing.
class Screen {
public:
  explicit Screen(std::FILE* stream) : stream_(stream) {}
  Screen(const Screen&) = delete;
  Screen& operator=(const Screen&) = delete;
  ~Screen();

  /// Whether `stream` is a terminal that can move its cursor, and this process is in its
  /// foreground.
  [[nodiscard]] static bool suits(std::FILE* stream);

  /// Shows as much of `text` as fits. Users' text in it must have been through `printable`.
  void show(std::string_view text);

private:
  std::FILE* stream_;
  std::size_t lines_ = 0;
};

} // namespace tickgraph
