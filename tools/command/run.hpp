#pragma once

#include "tools/query/query.hpp"

#include <tickgraph/connectors.hpp>
#include <tickgraph/error.hpp>

namespace tickgraph {

/// Something went wrong although the command line, the query and its inputs are sound.
struct RunFailure : Error {
  explicit RunFailure(const Error& error) : Error(error) {}
};

struct RunOptions {
  std::filesystem::path query_file;
  QueryOptions query;
  std::optional<Instant> until;
  std::vector<std::string> prints;
  /// Tables with their files.
  Assignments writes;
  Assignments logs;
  WriteOptions writing;
  /// 0 for all.
  std::size_t printed_rows = 20;
  bool timing = false;
  bool realtime = false;
  double speed = 1;
};

/// How a command ended.
struct Ending {
  /// For standard output.
  std::string text;
  /// For standard error.
  std::string note{};
  int status = 0;
};

/// Runs the query and writes its files. If it throws, no file has changed but a live run's logs
/// and trace, or a rotating trace.
Ending run_query(RunOptions options);

} // namespace tickgraph
