#pragma once

#include "base/instants.hpp"
#include "base/pool_stats.hpp"

#include <tickgraph/settings.hpp>

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

namespace tickgraph {

using TableId = std::int64_t;

/// The records of a trace, as docs/tracing.md describes them.
namespace trace {

inline constexpr int format_version = 1;

struct Start {
  const Settings* settings;
  /// Counts the files of a rotating trace, from 0.
  std::int64_t part;
  Duration slower_than;
};

struct Table {
  TableId id;
  std::string name;
  /// Empty for a static table.
  std::string graph;
  std::string operation;
  std::string arguments_json;
  std::vector<TableId> parents;
};

struct Run {
  TableId table;
  bool is_listener;
  int thread;
  SteadyTime ready;
  SteadyTime start;
  SteadyTime end;
  std::size_t added;
  std::size_t removed;
  std::size_t modified;
  std::size_t bytes;
};

/// A cycle with its runs, so that tracing costs the graph one hand-over a cycle.
struct Cycle {
  std::string graph;
  std::int64_t step;
  Instant time;
  SteadyTime start;
  SteadyTime end;
  Duration late;
  Duration target;
  std::int64_t queued_rows;
  std::vector<Run> runs;
};

/// Work that a graph did for the host between two cycles.
struct Between {
  std::string graph;
  /// Of the cycle before.
  std::int64_t step;
  /// "load", "snapshot", "release" or another request.
  std::string what;
  /// 0 if it was for no single table.
  TableId table;
  SteadyTime start;
  SteadyTime end;
};

struct Dropped {
  std::string graph;
  std::int64_t first_step;
  std::int64_t last_step;
  std::int64_t records;
};

struct Window {
  Duration length;
  std::vector<std::pair<std::string, PoolStats>> pools;
};

struct Release {
  TableId table;
};

struct Failure {
  TableId table;
  std::string message;
};

struct Pushdown {
  TableId table;
  std::string technique;
  std::size_t rows_in;
  /// Those that it did not rule out, and among them those that are still undecided.
  std::size_t rows_out;
  std::size_t rows_to_test;
  std::size_t row_groups_read;
  std::size_t row_groups_skipped;
};

using Record =
    std::variant<Start, Table, Cycle, Between, Dropped, Window, Release, Failure, Pushdown>;

/// Appends its lines to `text`, with steady times counted from `origin`.
void format(const Record& record, SteadyTime origin, std::string& text);

} // namespace trace

} // namespace tickgraph
