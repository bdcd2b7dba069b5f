#pragma once

#include "operators/formula/node.hpp"

namespace tickgraph::formula {

/// If one string column alone decides `node`, has it computed once for each code of a distinct or
/// small dictionary. String results then come in a distinct dictionary, so they make quick keys.
NodePtr once_per_code(NodePtr node);

} // namespace tickgraph::formula
