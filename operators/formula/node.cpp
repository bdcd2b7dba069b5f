#include "operators/formula/node.hpp"

#include "operators/formula/simd.hpp"
#include "storage/cells.hpp"

namespace tickgraph::formula {

std::size_t Frame::first_of(const std::uint64_t* rows) const {
  for (std::size_t word = 0; word < words(); ++word) {
    if (const std::uint64_t bits = rows[word] & needed[word]; bits != 0) {
      return word * 64 + lowest_bit(bits);
    }
  }
  return count;
}

Chunk broadcast(const Chunk& values, std::size_t count) {
  if (values.size() == count) {
    return values;
  }
  Chunk result(values.type(), count, values.dictionary());
  visit_width(values.type(), [&]<class T>(T) {
    std::ranges::fill(result.mutable_cells<T>(), T{values.cells<T>()[0]});
  });
  if (values.is_null(0)) {
    std::fill_n(result.mutable_validity(), words_for(count), 0);
  }
  return result;
}

Node::Node(Type of, Place at, Nodes operands, Cost cost)
    : type(of), place(at), arguments(std::move(operands)), traits{.cost = cost} {
  for (const NodePtr& argument : arguments) {
    const Traits& below = argument->traits;
    traits.depth = std::max(traits.depth, below.depth + 1);
    traits.cost = std::max(traits.cost, below.cost);
    traits.tolerates_null = traits.tolerates_null || below.tolerates_null;
    if (below.column != no_column && below.column != traits.column) {
      traits.column = traits.column == no_column ? below.column : many_inputs;
    }
  }
}

bool Node::test(const Frame& frame, std::uint64_t* truths, std::uint64_t* nulls) const {
  Chunk scratch;
  const Chunk& values = evaluate(frame, scratch);
  const auto cells = values.cells<std::uint8_t>();
  if (is_scalar(values)) {
    std::fill_n(truths, frame.words(), cells[0] == 1 ? all_bits : 0);
  } else {
    simd::find_bytes(cells, 1, truths);
  }
  if (values.validity() == nullptr) {
    return false;
  }
  for (std::size_t word = 0; word < frame.words(); ++word) {
    nulls[word] = ~valid_word(values, word);
    truths[word] &= ~nulls[word];
  }
  return true;
}

const Chunk& Predicate::evaluate(const Frame& frame, Chunk& scratch) const {
  Mask truths;
  Mask nulls;
  const bool has_nulls = test(frame, truths.data(), nulls.data());
  scratch = Chunk(Type::Bool, frame.count);
  simd::bits_to_bytes(truths.data(), scratch.mutable_cells<std::uint8_t>());
  if (has_nulls) {
    std::transform(nulls.begin(), nulls.begin() + frame.words(), scratch.mutable_validity(),
                   [](std::uint64_t word) { return ~word; });
  }
  return scratch;
}

Chunk evaluate_rows(const Node& node, const Frame& frame) {
  Chunk scratch;
  const Chunk& values = node.evaluate(frame, scratch);
  if (&values == &scratch && scratch.size() == frame.count) {
    return scratch;
  }
  return broadcast(values, frame.count);
}

} // namespace tickgraph::formula
