#pragma once

#include "tests/harness/steps.hpp"

// Beside the names in `agg`, an `Agg` may be one of these, which stand for further arguments:
//
//   pct0, pct30, pct100, pct50         that percentile, without averaging
//   ..._with_nulls                     count_distinct, distinct or unique, with its flag set
//   count_positive                     count_where of "weight > 0"
//   sorted_first, sorted_last          by the columns in `weight`, between commas
//   vector_sum, vector_var, ...        a formula that calls the vector function for that
//   aggregation

namespace tickgraph::harness {

Step agg_by(const std::vector<Agg>& aggs, const Strings& by, bool preserve_empty);
Step head_by(std::size_t count, const Strings& by = {});
Step tail_by(std::size_t count, const Strings& by = {});
/// Pads with nulls. The input's row keys must leave room for the elements.
Step ungroup(const Strings& cols = {});

} // namespace tickgraph::harness
