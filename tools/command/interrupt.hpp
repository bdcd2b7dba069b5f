#pragma once

#include <filesystem>

namespace tickgraph {

/// From now on the first SIGINT, SIGTERM or SIGHUP is only noted, and a second one kills.
void catch_interrupts();
/// The signal that was noted, or 0.
[[nodiscard]] int interruption();
/// Has the second signal remove this file first.
void remove_if_killed(const std::filesystem::path& path);

} // namespace tickgraph
