#pragma once

#include "tests/harness/steps.hpp"

namespace tickgraph::harness {

Strings link_columns();

Twin negated();
Twin shouted();
Step not_third();

/// Steps that keep `link_columns`, so that they can follow each other in any order.
std::vector<Step> links();

} // namespace tickgraph::harness
