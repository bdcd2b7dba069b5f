#include "operators/slice/positions.hpp"
#include "operators/slice/slices.hpp"

namespace tickgraph {
namespace {

class Flatten final : public Operator {
public:
  explicit Flatten(const Request& request)
      : Operator(request.environment), parent_(request.parent) {
    std::vector<ColumnPtr> columns = parent_->columns;
    for (ColumnPtr& column : columns) {
      column = std::make_shared<PositionColumn>(column, keys_);
    }
    define({parent_->schema, std::move(columns), nullptr,
            parent_->growth == Growth::AddOnly ? Growth::Any : parent_->growth, true});
  }

  [[nodiscard]] bool needs_end_cycle() const override { return true; }
  void end_cycle() override { keys_->previous = keys_->current; }

private:
  Delta step(const Step& step) override {
    const Delta& in = *step.parents[0];
    keys_->current = parent_->rows();
    Delta out{.removed = positions_of(keys_->previous, in.removed),
              .added = positions_of(keys_->current, in.added),
              .modified = positions_of(keys_->current, in.modified),
              .modified_columns = in.modified_columns};
    const RowSet before = std::exchange(rows(), RowSet::range(0, keys_->current.size()));
    if (table()->growth == Growth::Any) {
      out.shifts = shifts_between(before.minus(out.removed), rows().minus(out.added));
    }
    return out;
  }

  TablePtr parent_;
  std::shared_ptr<RowVersions> keys_ = std::make_shared<RowVersions>();
};

} // namespace

OperatorPtr make_flatten(const Request& request) { return std::make_unique<Flatten>(request); }

} // namespace tickgraph
