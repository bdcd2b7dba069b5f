#include "operators/formula/vector_kernel.hpp"

#include "operators/formula/builder.hpp"

namespace tickgraph::formula {
namespace {

class VectorNode final : public Node {
public:
  VectorNode(Type of, const Call& call, VectorKernel kernel)
      : Node(of, call.place, call.arguments, Cost::High), kernel_(std::move(kernel)) {}

  const Chunk& evaluate(const Frame& frame, Chunk& scratch) const override {
    std::vector<Operand> operands(arguments.size());
    std::vector<Vectors> vectors;
    std::size_t count = 1;
    for (std::size_t index = 0; index < operands.size(); ++index) {
      const Node& argument = *arguments[index];
      Operand& operand = operands[index];
      const auto* column = dynamic_cast<const InputColumn*>(&argument);
      const ColumnSource* source = column != nullptr ? column->unread_source(frame.input) : nullptr;
      if (source != nullptr) {
        operand.scratch =
            vectors.emplace_back(*source, frame.input.keys, frame.input.version).cells();
        operand.values = &operand.scratch;
      } else {
        operand.values = &argument.evaluate(frame, operand.scratch);
        if (argument.type.is_vector()) {
          vectors.emplace_back(*operand.values);
        }
      }
      count = std::max(count, operand.values->size());
    }
    scratch = kernel_({*this, frame, operands, count, {}}, vectors);
    return scratch;
  }

private:
  VectorKernel kernel_;
};

} // namespace

NodePtr run_on_vectors(const Call& call, Type result, VectorKernel kernel) {
  return call.builder.finish(std::make_shared<VectorNode>(result, call, std::move(kernel)));
}

} // namespace tickgraph::formula
