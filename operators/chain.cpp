#include "operators/chain.hpp"

#include <algorithm>

namespace tickgraph {
namespace {

class Chain final : public Operator {
public:
  Chain(OperatorPtr first, OperatorPtr second)
      : Operator(nullptr), first_(std::move(first)), second_(std::move(second)) {
    define(*second_->table());
    limit_reuse(std::min(first_->reuse(), second_->reuse()));
  }

  [[nodiscard]] bool needs_end_cycle() const override {
    return first_->needs_end_cycle() || second_->needs_end_cycle();
  }

  void end_cycle() override {
    first_->end_cycle();
    second_->end_cycle();
  }

private:
  Delta step(const Step& step) override {
    const DeltaPtr between = first_->run(step);
    Step next = step;
    next.parents = {&between, 1};
    const DeltaPtr delta = between ? second_->run(next) : nullptr;
    return delta ? *delta : Delta();
  }

  OperatorPtr first_;
  OperatorPtr second_;
};

} // namespace

OperatorPtr chain(OperatorPtr first, OperatorPtr second) {
  return std::make_unique<Chain>(std::move(first), std::move(second));
}

} // namespace tickgraph
