#pragma once

#include "operators/operations.hpp"

namespace tickgraph {

/// A kind of filter that also takes `filters` that read other rows. Each of those becomes a hidden
/// view, which is kept up to date and which the filter tests in its place.
OperationKind reading_other_rows(const OperationKind& filter);

} // namespace tickgraph
