#pragma once

#include "operators/formula/node.hpp"

#include <any>
#include <functional>

namespace tickgraph::formula {

/// A node's values, and the room that it may have used for them.
struct Operand {
  Chunk scratch;
  const Chunk* values = nullptr;
};

/// The values of a call's arguments.
struct KernelInput {
  const Node& call;
  const Frame& frame;
  std::span<const Operand> operands;
  /// The rows to give: one if every operand is a scalar.
  std::size_t count;
  /// What `Parameter::prepare` made of a constant argument.
  const std::any& prepared;

  [[nodiscard]] const Chunk& operator[](std::size_t index) const { return *operands[index].values; }
  /// A chunk of the call's type, null where any operand is.
  [[nodiscard]] Chunk allocate() const;
  /// The rows that are needed, and not null in `result`.
  [[nodiscard]] Mask wanted(const Chunk& result) const;
  [[noreturn]] void fail(std::size_t row, const std::string& message) const;
};

/// Computes a chunk from chunks. Many threads may call it at once.
using Kernel = std::function<Chunk(const KernelInput&)>;

/// Makes null the rows of `result` that are null in `operand`, which may be a scalar.
void inherit_nulls(Chunk& result, const Chunk& operand);

NodePtr make_kernel_node(Type type, Place place, Nodes arguments, Kernel kernel, Cost cost,
                         std::any prepared = {});

} // namespace tickgraph::formula
