#include "tests/harness/seeds.hpp"

#include <doctest/doctest.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>

namespace tickgraph::harness {
namespace {

std::optional<std::uint64_t> from_environment(const char* name) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::optional(std::stoull(text)) : std::nullopt;
}

/// Prints a note if the process crashes while this lives, which doctest's INFO does not.
class CrashNote {
public:
  explicit CrashNote(const std::string& note) {
    note_ = note + '\n';
    for (std::size_t index = 0; index < signals.size(); ++index) {
      handlers_[index] = std::signal(signals[index], on_crash);
    }
  }
  CrashNote(const CrashNote&) = delete;
  CrashNote& operator=(const CrashNote&) = delete;
  ~CrashNote() { restore(); }

private:
  static void restore() {
    for (std::size_t index = 0; index < signals.size(); ++index) {
      std::signal(signals[index], handlers_[index]);
    }
  }
  static void on_crash(int signal) {
    std::ignore = write(STDERR_FILENO, note_.data(), note_.size());
    restore();
    std::raise(signal);
  }

  static constexpr std::array signals{SIGABRT, SIGFPE, SIGSEGV};
  static inline std::array<void (*)(int), signals.size()> handlers_{};
  static inline std::string note_;
};

} // namespace

void for_each_seed(std::uint64_t count, const std::function<void(std::uint64_t)>& run) {
  const std::optional<std::uint64_t> only = from_environment("TICKGRAPH_SEED");
  const std::uint64_t end =
      only ? *only + 1 : count * from_environment("TICKGRAPH_SEED_FACTOR").value_or(1);
  for (std::uint64_t seed = only.value_or(0); seed < end; ++seed) {
    // Two seeds in a row give the same kind of input, on the two schedulers.
    if (!only && from_environment("TICKGRAPH_SEED_HALF") && seed % 2 != seed / 2 % 2) {
      continue;
    }
    const std::string replay = "replay with TICKGRAPH_SEED=" + std::to_string(seed);
    const CrashNote note(replay);
    INFO(replay);
    REQUIRE_NOTHROW(run(seed));
  }
}

RuntimeOptions runtime_options(std::uint64_t seed) {
  RuntimeOptions options{.seed = seed};
  if (seed % 2 == 1) {
    options.threads = 3;
  } else {
    options.scheduler_seed = seed;
  }
  options.settings.parallel_where_rows_per_segment = 1;
  options.settings.minimum_parallel_select_rows = 1;
  options.settings.minimum_parallel_snapshot_rows = 1;
  // Seeds go in pairs with the same kind of input, and one of each pair redirects.
  if (seed % 4 == 1 || seed % 4 == 2) {
    options.settings.redirect_select = options.settings.redirect_update = true;
    options.settings.maximum_static_select_memory_overhead = 0;
  } else if (seed % 4 == 3) {
    options.settings.force_parallel_select_and_update = true;
    options.settings.maximum_static_select_memory_overhead = -1;
  }
  return options;
}

} // namespace tickgraph::harness
