#include "operators/operations.hpp"

namespace tickgraph {

void declare_windows(OperationKinds& /*kinds*/) {}

} // namespace tickgraph
