#pragma once

#include "operators/operator.hpp"

namespace tickgraph {

/// Two operators as one, where `second` was made on the table of `first`.
OperatorPtr chain(OperatorPtr first, OperatorPtr second);

} // namespace tickgraph
