#pragma once

#include "tests/harness/check.hpp"

#include <tickgraph/updateby.hpp>

namespace tickgraph::harness {

/// `Table::update_by` and its naive twin, which knows the filters "X > 0" and "X != null" only.
Step update_by(const std::vector<UpdateByOperation>& ops, const Strings& by = {});

} // namespace tickgraph::harness
