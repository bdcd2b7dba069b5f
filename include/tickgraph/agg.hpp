#pragma once

#include <tickgraph/operation.hpp>

namespace tickgraph {

/// One aggregation of `Table::agg_by`.
using Aggregation = Call;

/// In `cols`, "New = Old" names the result. `Table::agg_all_by` needs no `cols`.
namespace agg {

/// The number of rows, nulls included.
Aggregation count(const std::string& col);
/// The number of rows that pass all `filters`.
Aggregation count_where(const std::string& col, const Strings& filters);

// These skip nulls, and give null for a group that has no value.
Aggregation sum(const Strings& cols = {});
Aggregation abs_sum(const Strings& cols = {});
Aggregation avg(const Strings& cols = {});
/// The sample variance.
Aggregation var(const Strings& cols = {});
/// The sample standard deviation.
Aggregation std(const Strings& cols = {});
Aggregation min(const Strings& cols = {});
Aggregation max(const Strings& cols = {});
Aggregation weighted_sum(const std::string& wcol, const Strings& cols = {});
Aggregation weighted_avg(const std::string& wcol, const Strings& cols = {});
Aggregation median(const Strings& cols = {}, bool average_evenly_divided = true);
/// The value at `percentile`, from 0 to 1, with no interpolation.
Aggregation pct(double percentile, const Strings& cols = {}, bool average_evenly_divided = false);

// The flag of these admits both null and NaN.
Aggregation count_distinct(const Strings& cols = {}, bool count_nulls = false);
/// A vector of the distinct values, ascending.
Aggregation distinct(const Strings& cols = {}, bool include_nulls = false);
/// The group's only value, or the sentinel if it has several.
Aggregation unique(const Strings& cols = {}, bool include_nulls = false,
                   const Value& non_unique_sentinel = {});

// The value in the group's first or last row, even if it is null.
Aggregation first(const Strings& cols = {});
Aggregation last(const Strings& cols = {});
Aggregation sorted_first(const Strings& order_by, const Strings& cols = {});
Aggregation sorted_last(const Strings& order_by, const Strings& cols = {});

/// A vector of the group's values, in order.
Aggregation group(const Strings& cols = {});
/// "Out = expression", which sees key columns as values and all others as vectors.
Aggregation formula(const std::string& formula);
/// The expression once for each of `cols`, for which `formula_param` stands.
Aggregation formula(const std::string& formula, const std::string& formula_param,
                    const Strings& cols = {});

} // namespace agg

} // namespace tickgraph
