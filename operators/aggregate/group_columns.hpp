#pragma once

#include "operators/bound_formula.hpp"
#include "operators/operations.hpp"

namespace tickgraph {

/// A column of an aggregation's result, made of the columns of its `Aggregate`.
struct GroupColumn {
  std::string name;
  /// The column that it shows, or the one for each column in the formula's scope that is used.
  std::vector<std::string> sources;
  std::optional<Formula> formula{};
};

/// The operator that gives `aggregated` these columns. Unlike a `Projection`, each formula has a
/// scope of its own, in which a name may stand for a vector though a result has that name too.
OperatorPtr make_group_columns(const Request& request, const TableData& aggregated,
                               std::span<const GroupColumn> columns);

} // namespace tickgraph
