#include "operators/operations.hpp"

namespace tickgraph {

void declare_ungroups(OperationKinds& /*kinds*/) {}

} // namespace tickgraph
