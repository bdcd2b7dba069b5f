#include "operators/filter/where_in.hpp"
#include "operators/join/joins.hpp"
#include "operators/merge/merges.hpp"

#include <numeric>

namespace tickgraph {
namespace {

class NullColumn final : public ColumnSource {
public:
  using ColumnSource::ColumnSource;

  [[nodiscard]] Chunk read(Keys keys, Version /*version*/) const override {
    return Chunk::repeat(Value::null(type()), keys.size());
  }
  [[nodiscard]] ColumnPtr freeze(Freezer& /*freezer*/) const override {
    return std::make_shared<NullColumn>(type());
  }
};

/// A left outer join, and under higher keys, the right rows whose key no left row has. Those show
/// their key in the left key columns.
class FullOuterJoin final : public Operator {
public:
  FullOuterJoin(const JoinInputs& inputs, OperatorPtr left_outer)
      : Operator(inputs.environment), matched_(std::move(left_outer)) {
    JoinKeys reversed = inputs.keys;
    std::swap(reversed.left, reversed.right);
    unmatched_ = make_where_in(inputs.environment, inputs.right, inputs.left, reversed, false);

    const Schema& schema = matched_->table()->schema;
    std::vector<std::size_t> own(schema.size());
    std::iota(own.begin(), own.end(), 0);
    // By column: the right column that unmatched rows show there. No delta names `none`.
    const std::size_t none = inputs.right->schema.size();
    std::vector<std::size_t> shown(schema.size(), none);
    for (std::size_t key = inputs.keys.left.size(); key-- > 0;) {
      shown[inputs.keys.left[key]] = inputs.keys.right[key];
    }
    std::ranges::copy(inputs.columns.added(), shown.data() + inputs.left->schema.size());
    const bool ticks = inputs.left->is_ticking() || inputs.right->is_ticking();
    TableData tail{schema, {}, unmatched_->table()->tracked, ticks ? Growth::Any : Growth::Static};
    for (const std::size_t source : shown) {
      tail.columns.push_back(source != none
                                 ? inputs.right->columns[source]
                                 : std::make_shared<NullColumn>(schema[tail.columns.size()].type));
    }
    both_ = make_tight_merge(inputs.environment, {{matched_->table(), own, "the left rows"},
                                                  {std::make_shared<TableData>(std::move(tail)),
                                                   shown, "the unmatched right rows"}});
    define(*both_->table());
  }

  [[nodiscard]] bool needs_end_cycle() const override {
    return matched_->needs_end_cycle() || both_->needs_end_cycle();
  }

  void end_cycle() override {
    matched_->end_cycle();
    both_->end_cycle();
  }

private:
  Delta step(const Step& step) override {
    const std::array reversed{step.parents[1], step.parents[0]};
    Step inner = step;
    inner.parents = reversed;
    const std::array parts{matched_->run(step), unmatched_->run(inner)};
    inner.parents = parts;
    const DeltaPtr out = both_->run(inner);
    return out ? *out : Delta();
  }

  OperatorPtr matched_;
  OperatorPtr unmatched_;
  OperatorPtr both_;
};

} // namespace

OperatorPtr make_full_outer_join(const JoinInputs& inputs, OperatorPtr left_outer) {
  return std::make_unique<FullOuterJoin>(inputs, std::move(left_outer));
}

} // namespace tickgraph
