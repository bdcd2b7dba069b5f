#include "operators/source/appender.hpp"
#include "operators/source/sources.hpp"

namespace tickgraph {
namespace {

class DeltaSource final : public Operator {
public:
  DeltaSource(const EnvironmentPtr& environment, const Schema& schema, Growth growth)
      : Operator(environment) {
    define({schema, add_columns(schema, false), nullptr, growth, false});
  }

  [[nodiscard]] Wake wake() const override {
    return {.time = is_blink() && !table()->rows().empty() ? Wake::next_cycle : Wake::never};
  }

private:
  [[nodiscard]] bool is_blink() const { return table()->growth == Growth::Blink; }

  Delta step(const Step& step) override {
    const edit::Change nothing;
    const edit::Change& change =
        step.edits.empty() ? nothing : std::get<edit::Change>(step.edits[0]);
    Delta out = change.delta;
    if (is_blink()) {
      out.removed = rows();
    }
    out.apply_to(rows());
    const Cells added_cells = move_stored(out);
    for (std::size_t column = 0; column < stored().size(); ++column) {
      write(column, out.added, change.added, added_cells);
      if (out.modified_columns.has(column)) {
        write(column, out.modified, change.modified, Cells::MaybeUsed);
      }
    }
    return out;
  }

  void write(std::size_t column, const RowSet& rows, const Batch& values, Cells cells) {
    if (!rows.empty()) {
      write_rows(*stored()[column], rows, values.columns()[column], cells);
    }
  }
};

} // namespace

OperatorPtr make_delta_source(const EnvironmentPtr& environment, const Schema& schema,
                              Growth growth) {
  return std::make_unique<DeltaSource>(environment, schema, growth);
}

} // namespace tickgraph
