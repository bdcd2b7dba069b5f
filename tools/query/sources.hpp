#pragma once

#include "tools/query/json.hpp"

#include <tickgraph/runtime.hpp>

#include <filesystem>

namespace tickgraph {

/// What sources need from their query, and what they tell it.
struct SourceContext {
  Runtime& runtime;
  /// Paths are relative to this.
  std::filesystem::path folder;
  /// The graph of the table being made.
  std::optional<UpdateGraph> graph{};

  std::vector<std::filesystem::path> files_read{};
  bool has_replay = false;
  bool has_timer = false;
  bool has_timer_without_start = false;
};

/// A kind of table that reads no other table.
struct SourceKind {
  std::string_view name;
  bool is_ticking;
  Table (*make)(const Json& arguments, SourceContext& context);
};

std::span<const SourceKind> source_kinds();

} // namespace tickgraph
