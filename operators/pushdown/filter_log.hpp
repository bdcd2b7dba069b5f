#pragma once

#include "base/tracer.hpp"

namespace tickgraph {

/// A base of the operators that push filters down: what they can skip, and where to say what they
/// did.
struct FilterLog {
  struct Plan {
    std::string filter;
    /// The techniques that suit it, or the reason why none may.
    std::string uses;
  };

  /// One for each filter.
  std::vector<Plan> plans;
  /// Set before the first load.
  std::shared_ptr<Tracer> tracer;
  TableId table_id = 0;
};

} // namespace tickgraph
