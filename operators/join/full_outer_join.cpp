#include "base/errors.hpp"
#include "operators/filter/where_in.hpp"
#include "operators/join/joins.hpp"
#include "storage/stacked_column.hpp"

namespace tickgraph {
namespace {

constexpr RowKey boundary = RowKey{1} << pair_key_bits;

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

RowSet raised(const RowSet& right_rows) {
  RowSetBuilder rows;
  add_moved(rows, right_rows, boundary);
  return rows.finish();
}

/// A left outer join, and under higher keys, the right rows whose key no left row has. Those show
/// their key in the left key columns.
class FullOuterJoin final : public Operator {
public:
  FullOuterJoin(const JoinInputs& inputs, OperatorPtr left_outer)
      : Operator(inputs.environment), matched_(std::move(left_outer)),
        shown_(matched_->table()->schema.size()) {
    JoinKeys reversed = inputs.keys;
    std::swap(reversed.left, reversed.right);
    unmatched_ = make_where_in(inputs.environment, inputs.right, inputs.left, reversed, false);

    for (std::size_t key = inputs.keys.left.size(); key-- > 0;) {
      shown_[inputs.keys.left[key]] = inputs.keys.right[key];
    }
    std::ranges::copy(inputs.columns.added(), shown_.data() + inputs.left->schema.size());
    const Schema& schema = matched_->table()->schema;
    TableData tail{schema, {}, unmatched_->table()->tracked};
    for (const std::optional<std::size_t>& source : shown_) {
      tail.columns.push_back(source
                                 ? inputs.right->columns[*source]
                                 : std::make_shared<NullColumn>(schema[tail.columns.size()].type));
    }
    const auto parts = std::make_shared<Stack>(std::vector<Stack::Part>{
        {0, matched_->table()}, {boundary, std::make_shared<TableData>(std::move(tail))}});
    const bool ticks = inputs.left->is_ticking() || inputs.right->is_ticking();
    define({schema, stacked_columns(schema, parts), nullptr, ticks ? Growth::Any : Growth::Static});
  }

  [[nodiscard]] bool needs_end_cycle() const override { return matched_->needs_end_cycle(); }
  void end_cycle() override { matched_->end_cycle(); }

private:
  Delta step(const Step& step) override {
    const DeltaPtr head = matched_->run(step);
    const std::array parents{step.parents[1], step.parents[0]};
    Step reversed = step;
    reversed.parents = parents;
    const DeltaPtr tail = unmatched_->run(reversed);

    Delta out = head ? *head : Delta();
    if (tail) {
      stack(*tail, out);
    }
    out.apply_to(rows());
    return out;
  }

  void stack(const Delta& tail, Delta& out) const {
    const RowSet& unmatched = unmatched_->table()->rows();
    if (!unmatched.empty() && unmatched.last() >= boundary) {
      fail(ErrorKind::OutOfMemory,
           "the result does not fit in its row keys: the right table's keys take more than {} "
           "bits; flatten the right table first",
           pair_key_bits);
    }
    out.removed.insert(raised(tail.removed));
    out.added.insert(raised(tail.added));
    for (const Shift& shift : tail.shifts.ranges()) {
      // A range may cover absent keys beyond those that fit.
      const RowKey last = std::min(shift.last, boundary - 1 - std::max<RowKey>(shift.distance, 0));
      if (shift.first <= last) {
        out.shifts.add({shift.first + boundary, last + boundary, shift.distance});
      }
    }
    bool shows_change = false;
    for (std::size_t column = 0; column < shown_.size(); ++column) {
      const std::optional<std::size_t> source = shown_[column];
      if (source && tail.modified_columns.has(*source)) {
        out.modified_columns.add(column);
        shows_change = true;
      }
    }
    if (shows_change) {
      out.modified.insert(raised(tail.modified));
    }
  }

  OperatorPtr matched_;
  OperatorPtr unmatched_;
  /// By column: the right column that unmatched rows show there, if any.
  std::vector<std::optional<std::size_t>> shown_;
};

} // namespace

OperatorPtr make_full_outer_join(const JoinInputs& inputs, OperatorPtr left_outer) {
  return std::make_unique<FullOuterJoin>(inputs, std::move(left_outer));
}

} // namespace tickgraph
