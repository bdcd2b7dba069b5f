#pragma once

#include "base/tracer.hpp"

#include <tickgraph/pushdown.hpp>

namespace tickgraph {

/// A base of the operators that push filters down: what they can skip, and where to say what they
/// did.
struct FilterLog {
  /// One for each filter.
  std::vector<FilterPlan> plans;
  /// Set before the first load.
  std::shared_ptr<Tracer> tracer;
  TableId table_id = 0;
};

} // namespace tickgraph
