#pragma once

#include "tools/trace/summary.hpp"

#include <filesystem>

namespace tickgraph::trace {

struct ReportOptions {
  std::vector<std::filesystem::path> files;
  Selection selection;
  std::filesystem::path html;
  std::filesystem::path perfetto;
  bool json = false;
};

/// Reads the trace once, writes the files asked for, and returns what to print. If it throws, no
/// file has changed.
std::string report(const ReportOptions& options);

} // namespace tickgraph::trace
