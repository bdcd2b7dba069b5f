#pragma once

#include "operators/operations.hpp"

namespace tickgraph {

/// One operation of a transform. Tables are numbered: first the constituent, then the outside
/// tables, then the result of each step.
struct RecipeStep {
  const OperationKind* kind;
  /// It holds no handles: the operation's parents are `inputs`.
  Arguments arguments;
  Params params;
  std::vector<std::size_t> inputs{};
};

/// What to do with each constituent. The last step gives the result; there is at least one.
using Recipe = std::vector<RecipeStep>;

/// `parents` are a partitioned table and then the outside tables.
OperatorPtr make_transform(const EnvironmentPtr& environment, std::span<const TablePtr> parents,
                           Recipe recipe, std::uint64_t random_seed);

} // namespace tickgraph
