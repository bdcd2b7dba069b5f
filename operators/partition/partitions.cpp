#include "operators/operations.hpp"

namespace tickgraph {

void declare_partitions(OperationKinds& /*kinds*/) {}

} // namespace tickgraph
