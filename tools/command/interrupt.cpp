#include "tools/command/interrupt.hpp"

#include <unistd.h>

#include <atomic>
#include <chrono>
#include <csignal>

namespace tickgraph {
namespace {

using Steady = std::chrono::steady_clock;

/// `timeout` and some launchers signal both the process and its group, which is one request.
constexpr std::chrono::milliseconds echo_time(200);

/// Never freed, since a signal may come at any time.
struct Leftover {
  std::string path;
  const Leftover* next;
};

std::atomic<const Leftover*> leftovers = nullptr;
std::atomic<int> noted = 0;
std::atomic<Steady::time_point> noted_at = Steady::time_point::max();

void on_signal(int signal) {
  if (int none = 0; noted.compare_exchange_strong(none, signal)) {
    noted_at = Steady::now();
  } else if (Steady::now() - echo_time > noted_at.load()) {
    for (const Leftover* file = leftovers; file != nullptr; file = file->next) {
      ::unlink(file->path.c_str());
    }
    static_cast<void>(std::signal(signal, SIG_DFL));
    static_cast<void>(std::raise(signal));
  }
}

} // namespace

void catch_interrupts() {
  struct sigaction action = {};
  action.sa_handler = on_signal;
  action.sa_flags = SA_RESTART;
  ::sigaction(SIGINT, &action, nullptr);
  ::sigaction(SIGTERM, &action, nullptr);
  // Under `nohup` the run is meant to outlive its terminal.
  if (struct sigaction old = {};
      ::sigaction(SIGHUP, nullptr, &old) == 0 && old.sa_handler != SIG_IGN) {
    ::sigaction(SIGHUP, &action, nullptr);
  }
}

int interruption() { return noted; }

void remove_if_killed(const std::filesystem::path& path) {
  leftovers = new Leftover{path.string(), leftovers};
}

} // namespace tickgraph
