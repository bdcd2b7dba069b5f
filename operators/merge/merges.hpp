#pragma once

#include "operators/keys/sort_keys.hpp"
#include "operators/operator.hpp"

namespace tickgraph {

/// One of the tables of a merge.
struct MergeInput {
  /// With its columns in the order of the first table's.
  TablePtr table;
  /// For each of those columns, its index in the table as it was given, which its deltas go by.
  std::vector<std::size_t> own_columns;
  /// What errors call it.
  std::string label;
};

/// Stacks the inputs. Throws for one that is not sorted by `sorted_by`, if that names any column.
OperatorPtr make_merge(const EnvironmentPtr& environment, std::vector<MergeInput> inputs,
                       const std::vector<SortColumn>& sorted_by = {});

/// Stacks each input just above the keys of the one before, which leaves the most bits for later
/// operations. The later inputs shift whenever those keys double.
OperatorPtr make_tight_merge(const EnvironmentPtr& environment, std::vector<MergeInput> inputs);

OperatorPtr make_static_sorted_merge(const EnvironmentPtr& environment,
                                     std::vector<MergeInput> inputs,
                                     std::vector<SortColumn> columns);

/// Throws because the row at `position` belongs before the one above it.
[[noreturn]] void fail_unsorted(const MergeInput& input, std::span<const SortColumn> columns,
                                std::size_t position);

} // namespace tickgraph
