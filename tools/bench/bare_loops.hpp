#pragma once

#include <tickgraph/batch.hpp>

#include <functional>
#include <string>

namespace tickgraph::bench {

using BareLoop = std::function<void()>;

/// The least work that a query of queries.py could be, on every core: plain arrays without nulls,
/// ready group codes, and an output that is already in memory. A filter only marks its rows.
BareLoop bare_loop(const std::string& query, const Batch& rows);

} // namespace tickgraph::bench
