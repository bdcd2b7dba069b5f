#include <tickgraph/agg.hpp>

namespace tickgraph::agg {

using Named = Argument::Named;

Aggregation count(const std::string& col) { return {"count", Value(col)}; }

Aggregation count_where(const std::string& col, const Strings& filters) {
  return {"count_where", Named{{"col", Value(col)}, {"filters", filters}}};
}

Aggregation sum(const Strings& cols) { return {"sum", cols}; }

Aggregation abs_sum(const Strings& cols) { return {"abs_sum", cols}; }

Aggregation avg(const Strings& cols) { return {"avg", cols}; }

Aggregation var(const Strings& cols) { return {"var", cols}; }

Aggregation std(const Strings& cols) { return {"std", cols}; }

Aggregation min(const Strings& cols) { return {"min", cols}; }

Aggregation max(const Strings& cols) { return {"max", cols}; }

Aggregation weighted_sum(const std::string& wcol, const Strings& cols) {
  return {"weighted_sum", Named{{"wcol", Value(wcol)}, {"cols", cols}}};
}

Aggregation weighted_avg(const std::string& wcol, const Strings& cols) {
  return {"weighted_avg", Named{{"wcol", Value(wcol)}, {"cols", cols}}};
}

Aggregation median(const Strings& cols, bool average_evenly_divided) {
  return {"median",
          Named{{"cols", cols}, {"average_evenly_divided", Value(average_evenly_divided)}}};
}

Aggregation pct(double percentile, const Strings& cols, bool average_evenly_divided) {
  return {"pct", Named{{"percentile", Value(percentile)},
                       {"cols", cols},
                       {"average_evenly_divided", Value(average_evenly_divided)}}};
}

Aggregation count_distinct(const Strings& cols, bool count_nulls) {
  return {"count_distinct", Named{{"cols", cols}, {"count_nulls", Value(count_nulls)}}};
}

Aggregation distinct(const Strings& cols, bool include_nulls) {
  return {"distinct", Named{{"cols", cols}, {"include_nulls", Value(include_nulls)}}};
}

Aggregation unique(const Strings& cols, bool include_nulls, const Value& non_unique_sentinel) {
  return {"unique", Named{{"cols", cols},
                          {"include_nulls", Value(include_nulls)},
                          {"non_unique_sentinel", non_unique_sentinel}}};
}

Aggregation first(const Strings& cols) { return {"first", cols}; }

Aggregation last(const Strings& cols) { return {"last", cols}; }

Aggregation sorted_first(const Strings& order_by, const Strings& cols) {
  return {"sorted_first", Named{{"order_by", order_by}, {"cols", cols}}};
}

Aggregation sorted_last(const Strings& order_by, const Strings& cols) {
  return {"sorted_last", Named{{"order_by", order_by}, {"cols", cols}}};
}

Aggregation group(const Strings& cols) { return {"group", cols}; }

Aggregation formula(const std::string& formula) { return {"formula", Value(formula)}; }

Aggregation formula(const std::string& formula, const std::string& formula_param,
                    const Strings& cols) {
  return {
      "formula",
      Named{{"formula", Value(formula)}, {"formula_param", Value(formula_param)}, {"cols", cols}}};
}

} // namespace tickgraph::agg
