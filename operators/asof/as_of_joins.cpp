#include "operators/operations.hpp"

namespace tickgraph {

void declare_as_of_joins(OperationKinds& /*kinds*/) {}

} // namespace tickgraph
