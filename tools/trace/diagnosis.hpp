#pragma once

#include "tools/trace/costs.hpp"

namespace tickgraph::trace {

struct Diagnosis {
  /// "slow_table", "slow_listener", "input_burst", "between_cycles", "other_graph" or "waiting".
  std::string cause;
  std::string explanation;
};

/// How the `slow` cycles of a graph differ from its `normal` ones.
Diagnosis diagnose(const Costs& slow, const Costs& normal, const Tables& tables);

/// The runs that each waited for the one before, and the last of which ended the cycle.
std::vector<Run> critical_path(const Cycle& cycle, const Tables& tables);

} // namespace tickgraph::trace
