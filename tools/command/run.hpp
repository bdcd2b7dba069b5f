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
  QueryOptions::Overrides writes;
  WriteOptions writing;
  /// 0 for all.
  std::size_t printed_rows = 20;
  bool timing = false;
};

/// Runs the query, writes its files, and returns what to print. If it throws, no file has changed.
std::string run_query(RunOptions options);

} // namespace tickgraph
