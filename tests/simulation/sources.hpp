#pragma once

#include "tests/simulation/network.hpp"

namespace tickgraph::harness {

/// Keys that collide and keys that are ever new, numbers, and two columns of any type.
Schema any_schema(Random& random);

/// A source of any kind that grows to around `rows` rows: static, scripted, or keyed and fed by the
/// host, who may fail it.
Node any_source(Runtime& runtime, const UpdateGraph& graph, const Schema& schema, std::size_t rows,
                Random& random);

} // namespace tickgraph::harness
