#pragma once

#include "tests/harness/frame.hpp"

namespace tickgraph::harness {

struct Expected {
  Value value{};
  Slack slack{};
};

/// One row of a group, as an aggregation sees it. With no weight column, the weight is 1.
struct Term {
  const Value* value;
  const Value* weight;
};

Type result_type(const std::string& aggregation, Type value, Type weight);

/// Aggregates a group of values of `type` in row order, from scratch.
Expected fold(const std::string& aggregation, Type type, const std::vector<Term>& group);

} // namespace tickgraph::harness
