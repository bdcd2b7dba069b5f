#pragma once

#include "actors/actor.hpp"

namespace tickgraph {

/// The actor of one ticking table or listener: it owns the operator, which has had its first load,
/// and keeps the liveness count, which starts at one.
std::shared_ptr<const Mailbox> spawn_node(NodePtr node, OperatorPtr op,
                                          std::vector<Reference> parents);

} // namespace tickgraph
