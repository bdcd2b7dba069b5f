#include "connectors/file_identity.hpp"

#include "base/errors.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>

namespace tickgraph {
namespace {

FileIdentity identity_at(int descriptor, const char* path, int flags) {
  struct stat now = {};
  if (::fstatat(descriptor, path, &now, flags) != 0) {
    fail(ErrorKind::BadInput, "{}", std::generic_category().message(errno));
  }
  return {{now.st_dev, now.st_ino, now.st_size, {now.st_mtim.tv_sec, now.st_mtim.tv_nsec}},
          {now.st_ctim.tv_sec, now.st_ctim.tv_nsec}};
}

} // namespace

FileIdentity FileIdentity::of(const std::filesystem::path& path) {
  return identity_at(AT_FDCWD, path.c_str(), 0);
}

FileIdentity FileIdentity::of_descriptor(int descriptor) {
  return identity_at(descriptor, "", AT_EMPTY_PATH);
}

} // namespace tickgraph
