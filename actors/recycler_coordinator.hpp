#pragma once

#include "actors/actor.hpp"

namespace tickgraph {

/// The actor that hears every graph's cycle starts, and ends the recyclers' windows by them.
std::shared_ptr<const Mailbox> spawn_recycler_coordinator(ActorSystem& system);

} // namespace tickgraph
