#pragma once

#include "operators/operations.hpp"

namespace tickgraph {

/// How many levels a call adds to its table's depth: one, or the length of its longest chain of
/// view formulas that read each other. It goes by the text, so that a memoized call counts too.
std::size_t levels_added_by(const OperationKind& kind, const Arguments& arguments);

} // namespace tickgraph
