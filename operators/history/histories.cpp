#include "operators/operations.hpp"

namespace tickgraph {

void declare_histories(OperationKinds& /*kinds*/) {}

} // namespace tickgraph
