#pragma once

#include <array>
#include <cstdint>
#include <filesystem>

namespace tickgraph {

/// What the system says of a file, by which a reader notices that it has changed.
struct FileIdentity {
  // These throw `ErrorKind::BadInput`.
  static FileIdentity of(const std::filesystem::path& path);
  static FileIdentity of_descriptor(int descriptor);

  bool operator==(const FileIdentity&) const = default;

  struct Content {
    bool operator==(const Content&) const = default;

    std::uint64_t device;
    std::uint64_t inode;
    std::int64_t size;
    /// Seconds and nanoseconds.
    std::array<std::int64_t, 2> written;
  } content;
  /// Also moves with its links and permissions.
  std::array<std::int64_t, 2> changed;
};

} // namespace tickgraph
