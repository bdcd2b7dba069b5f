#include "base/errors.hpp"

#include <tickgraph/connectors.hpp>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <random>

namespace tickgraph {
namespace {

[[noreturn]] void cannot_write(const std::filesystem::path& path, std::string_view reason) {
  fail(ErrorKind::Output, "cannot write {}: {}", path.string(), reason);
}

/// Returns the result of a system call, if it succeeded.
int require(int result, const std::filesystem::path& path) {
  if (result < 0) {
    cannot_write(path, std::generic_category().message(errno));
  }
  return result;
}

} // namespace

StagedFile::StagedFile(std::filesystem::path path) : path_(std::move(path)) {
  std::error_code problem;
  target_ = std::filesystem::weakly_canonical(path_, problem);
  if (problem || !target_.has_filename()) {
    cannot_write(path_, problem ? problem.message() : "it does not name a file");
  }
  if (std::filesystem::exists(target_, problem)) {
    if (!std::filesystem::is_regular_file(target_, problem)) {
      cannot_write(path_, "it is not a regular file");
    }
    require(::access(target_.c_str(), W_OK), path_);
  }
  ::unlink(create().c_str());
  temporary_.clear();
}

StagedFile::~StagedFile() {
  if (!temporary_.empty()) {
    ::unlink(temporary_.c_str());
  }
}

const std::filesystem::path& StagedFile::create() {
  if (temporary_.empty()) {
    const std::filesystem::path fresh =
        target_.parent_path() / fmt::format(".tickgraph-{:08x}.part", std::random_device()());
    struct stat old = {};
    const bool replaces = ::stat(target_.c_str(), &old) == 0;
    const mode_t mode = replaces ? old.st_mode & 0777 : 0666;
    ::close(require(::open(fresh.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode), path_));
    temporary_ = fresh;
    if (replaces) {
      ::chmod(fresh.c_str(), mode); // Undoes the umask.
    }
  }
  return temporary_;
}

void StagedFile::commit() {
  // Without the sync, a crash could leave the new name on a file that has no content yet.
  const int descriptor = require(::open(create().c_str(), O_WRONLY | O_CLOEXEC), path_);
  const int synced = ::fsync(descriptor);
  ::close(descriptor);
  require(synced, path_);
  require(std::rename(temporary_.c_str(), target_.c_str()), path_);
  temporary_.clear();
}

} // namespace tickgraph
