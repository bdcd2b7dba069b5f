#include "operators/operations.hpp"

namespace tickgraph {

void declare_merges(OperationKinds& /*kinds*/) {}

} // namespace tickgraph
