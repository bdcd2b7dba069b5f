#pragma once

#include "tools/query/json.hpp"

#include <tickgraph/runtime.hpp>
#include <tickgraph/stream.hpp>

#include <filesystem>
#include <set>

namespace tickgraph {

/// A feedback source, which is bound once all tables are made.
struct OpenLoop {
  Feedback feedback;
  const Json* arguments;
};

/// A stream source, which whoever runs the query must feed.
struct Feed {
  TextStream stream;
  Writer writer;
  UpdateGraph graph;
};

/// What sources need from their query, and what they tell it.
struct SourceContext {
  Runtime& runtime;
  /// Paths are relative to this.
  std::filesystem::path folder;
  const Params& params;
  /// The name and the graph of the table being made.
  std::string name{};
  std::optional<UpdateGraph> graph{};

  std::vector<std::filesystem::path> files_read{};
  bool has_finite_input = false;
  bool has_replay = false;
  std::vector<Feed> feeds{};
  bool reads_standard_input = false;
  std::vector<OpenLoop> loops{};
  /// The arguments of the feedback sources that are taken to be fed by blink tables.
  std::set<const Json*> blink_loops{};
  bool has_timer = false;
  bool has_timer_without_start = false;
};

/// A kind of table that reads no other table.
struct SourceKind {
  std::string_view name;
  bool is_ticking;
  Table (*make)(const Json& arguments, SourceContext& context);
};

/// Takes "delay" and "max_backlog" from `object`, where it has them.
void read_mirror_options(const Json& object, MirrorOptions& options);

std::span<const SourceKind> source_kinds();

} // namespace tickgraph
