#pragma once

#include "operators/operations.hpp"

namespace tickgraph {

// Each of these shares its parent's columns.

/// The last `count` rows of a table that is not blink.
OperatorPtr make_tail(const Request& request, std::size_t count);
OperatorPtr make_flatten(const Request& request);
OperatorPtr make_reverse(const Request& request);

} // namespace tickgraph
