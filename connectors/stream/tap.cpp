#include "connectors/stream/tap.hpp"

#include "base/errors.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

namespace tickgraph {
namespace {

[[noreturn]] void refuse_by_errno() {
  fail(ErrorKind::BadInput, "{}", std::generic_category().message(errno));
}

} // namespace

Tap::Tap(std::filesystem::path path, bool follow) : path_(std::move(path)), follows_(follow) {
  if (path_ != "-" && ::access(path_.c_str(), R_OK) != 0) {
    refuse_by_errno();
  }
}

Tap::~Tap() {
  if (descriptor_ >= 0) {
    ::close(descriptor_);
  }
}

std::optional<std::string_view> Tap::read() {
  // Not before the first read, since opening a named pipe sets its writer going.
  if (descriptor_ < 0) {
    open();
  }
  pollfd wanted{descriptor_, POLLIN, 0};
  if (::poll(&wanted, 1, 0) <= 0) {
    return std::nullopt;
  }
  const ssize_t count = ::read(descriptor_, buffer_.data(), buffer_.size());
  if (count < 0 && errno != EAGAIN && errno != EINTR) {
    refuse_by_errno();
  }
  if (count < 0 || (count == 0 && may_grow())) {
    return std::nullopt;
  }
  return std::string_view(buffer_.data(), static_cast<std::size_t>(count));
}

void Tap::open() {
  descriptor_ = path_ == "-" ? ::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                             : ::open(path_.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  if (descriptor_ < 0) {
    refuse_by_errno();
  }
}

bool Tap::may_grow() const {
  struct stat file = {};
  if (!follows_ || ::fstat(descriptor_, &file) != 0 || !S_ISREG(file.st_mode)) {
    return false;
  }
  if (file.st_size < ::lseek(descriptor_, 0, SEEK_CUR)) {
    fail(ErrorKind::BadInput, "the file became shorter while it was followed");
  }
  return true;
}

} // namespace tickgraph
