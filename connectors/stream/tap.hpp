#pragma once

#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

namespace tickgraph {

/// The bytes of standard input, a pipe or a growing file, read without waiting.
class Tap {
public:
  /// `path` is "-" for standard input.
  Tap(std::filesystem::path path, bool follow);
  Tap(const Tap&) = delete;
  Tap& operator=(const Tap&) = delete;
  ~Tap();

  /// Empty at the end, and nothing if more may come. Valid until the next call.
  std::optional<std::string_view> read();

private:
  void open();
  [[nodiscard]] bool may_grow() const;

  std::filesystem::path path_;
  int descriptor_ = -1;
  bool follows_;
  std::vector<char> buffer_ = std::vector<char>(std::size_t{1} << 17);
};

} // namespace tickgraph
