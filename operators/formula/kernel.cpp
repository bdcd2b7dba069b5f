#include "operators/formula/kernel.hpp"

namespace tickgraph::formula {
namespace {

class KernelNode final : public Node {
public:
  KernelNode(Type of, Place at, Nodes operands, Kernel kernel, Cost cost, std::any prepared)
      : Node(of, at, std::move(operands), cost), kernel_(std::move(kernel)),
        prepared_(std::move(prepared)) {}

  const Chunk& evaluate(const Frame& frame, Chunk& scratch) const override {
    constexpr std::size_t usual_arity = 3;
    if (arguments.size() <= usual_arity) {
      std::array<Operand, usual_arity> operands;
      scratch = run(frame, std::span(operands).first(arguments.size()));
    } else {
      std::vector<Operand> operands(arguments.size());
      scratch = run(frame, operands);
    }
    return scratch;
  }

private:
  [[nodiscard]] Chunk run(const Frame& frame, std::span<Operand> operands) const {
    std::size_t count = 1;
    for (std::size_t index = 0; index < operands.size(); ++index) {
      operands[index].values = &arguments[index]->evaluate(frame, operands[index].scratch);
      count = std::max(count, operands[index].values->size());
    }
    return kernel_({*this, frame, operands, count, prepared_});
  }

  Kernel kernel_;
  std::any prepared_;
};

} // namespace

void inherit_nulls(Chunk& result, const Chunk& operand) {
  if (operand.validity() == nullptr) {
    return;
  }
  if (operand.size() == result.size()) {
    result.add_nulls_of(operand);
  } else if (operand.is_null(0)) {
    std::fill_n(result.mutable_validity(), words_for(result.size()), 0);
  }
}

Chunk KernelInput::allocate() const {
  Chunk result(call.type, count);
  for (const Operand& operand : operands) {
    inherit_nulls(result, *operand.values);
  }
  return result;
}

Mask KernelInput::wanted(const Chunk& result) const {
  Mask rows;
  for (std::size_t word = 0; word < words_for(count); ++word) {
    rows[word] = (count == 1 ? 1 : frame.needed[word]) & valid_word(result, word);
  }
  return rows;
}

void KernelInput::fail(std::size_t row, const std::string& message) const {
  throw RowFailure{count == 1 ? frame.first_of(frame.needed) : row, call.place, message};
}

NodePtr make_kernel_node(Type type, Place place, Nodes arguments, Kernel kernel, Cost cost,
                         std::any prepared) {
  return std::make_shared<KernelNode>(type, place, std::move(arguments), std::move(kernel), cost,
                                      std::move(prepared));
}

} // namespace tickgraph::formula
