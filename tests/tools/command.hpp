#pragma once

#include "tests/connectors/scratch.hpp"

#include <sys/wait.h>

namespace tickgraph::testing {

/// Runs the command in `folder` and returns its exit status. The shell reads `arguments`, which may
/// redirect, and first runs `prefix`.
inline int run_command(const Scratch& folder, const std::string& arguments,
                       const std::string& prefix = "") {
  const std::string line =
      prefix + "cd '" + (folder / ".").string() + "' && '" TICKGRAPH_COMMAND "' " + arguments;
  const int status = std::system(line.c_str()); // NOLINT(bugprone-command-processor)
  return WEXITSTATUS(status);
}

/// What the command writes of the query's table "t", or else its message.
inline std::string rows_or_error(const Scratch& folder, const std::string& query) {
  folder.write("q.json", query);
  const int status = run_command(folder, "run q.json --write t=t.csv 2>errors");
  return folder.read(status == 0 ? "t.csv" : "errors");
}

} // namespace tickgraph::testing
