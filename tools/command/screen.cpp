#include "tools/command/screen.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <string>

namespace tickgraph {

Screen::~Screen() {
  if (lines_ > 0) {
    show("");
  }
}

bool Screen::suits(std::FILE* stream) {
  const char* kind = std::getenv("TERM"); // NOLINT(concurrency-mt-unsafe): nothing sets it
  const pid_t foreground = ::tcgetpgrp(::fileno(stream));
  return ::isatty(::fileno(stream)) == 1 && (kind == nullptr || std::string_view(kind) != "dumb") &&
         (foreground <= 0 || foreground == ::getpgrp());
}

void Screen::show(std::string_view text) {
  winsize size{};
  ::ioctl(::fileno(stream_), TIOCGWINSZ, &size);
  const std::size_t height = size.ws_row > 1 ? size.ws_row : 24;
  // Back to the first line, and no wrapping, so that a line takes one row however wide it is.
  std::string frame = lines_ > 0 ? "\r\x1b[" + std::to_string(lines_) + "A" : "";
  frame += "\x1b[?7l";
  for (lines_ = 0; !text.empty() && lines_ + 1 < height; ++lines_) {
    const std::string_view line = text.substr(0, text.find('\n'));
    frame.append("\x1b[K").append(line).append("\n");
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
  frame += "\x1b[J\x1b[?7h";
  static_cast<void>(std::fputs(frame.c_str(), stream_));
  static_cast<void>(std::fflush(stream_));
}

} // namespace tickgraph
