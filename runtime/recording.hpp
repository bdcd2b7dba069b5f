#pragma once

#include "operators/partition/transform.hpp"
#include "runtime/engine.hpp"

namespace tickgraph {

/// What a table inside a transform's function is in place of rows: how it was made.
struct Recorded {
  /// Has no rows.
  TablePtr model;
  /// None for the function's argument.
  std::optional<RecipeStep> step{};
  std::vector<HandlePtr> parents{};
};

/// The argument for a transform's function.
Table stand_in(Engine& engine, const Schema& schema, Growth growth, std::size_t depth);
/// Checks an operation of which a parent is a stand-in, and gives one for its result.
Table record(const OperationKind& kind, const Operation& operation, std::vector<HandlePtr> parents);

/// What a transform's function did.
struct Recording {
  Recording(const Table& argument, const Table& result);

  Recipe recipe;
  std::vector<HandlePtr> outside_tables;
};

} // namespace tickgraph
