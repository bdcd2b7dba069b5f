#include "operators/operations.hpp"

namespace tickgraph {

void declare_joins(OperationKinds& /*kinds*/) {}

} // namespace tickgraph
