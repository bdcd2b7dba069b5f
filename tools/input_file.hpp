#pragma once

#include "base/errors.hpp"

#include <cerrno>
#include <filesystem>
#include <fstream>

namespace tickgraph {

/// Throws `ErrorKind::BadInput` with the system's reason if it cannot be read.
inline std::ifstream open_for_reading(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  file.peek(); // A directory opens, and fails only here.
  if (!file.is_open() || file.bad()) {
    fail(ErrorKind::BadInput, "{}: {}", path.string(), std::generic_category().message(errno));
  }
  return file;
}

} // namespace tickgraph
