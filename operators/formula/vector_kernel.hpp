#pragma once

#include "operators/formula/functions.hpp"
#include "storage/vectors.hpp"

namespace tickgraph::formula {

/// Gets the operands that are vectors as `Vectors`, in order. In the input they only tell their
/// nulls.
using VectorKernel = std::function<Chunk(const KernelInput&, std::span<const Vectors>)>;

/// As `Call::run`, but a column of groups is not packed for it.
NodePtr run_on_vectors(const Call& call, Type result, VectorKernel kernel);

} // namespace tickgraph::formula
