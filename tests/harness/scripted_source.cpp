#include "tests/harness/scripted_source.hpp"

#include "operators/source/appender.hpp"
#include "runtime/engine.hpp"

namespace tickgraph {
namespace {

/// Takes one `edit::Change` a cycle, which must keep the promise of `growth`.
class DeltaSource final : public Operator {
public:
  DeltaSource(const EnvironmentPtr& environment, const Schema& schema, Growth growth)
      : Operator(environment) {
    define({schema, add_columns(schema, false), nullptr, growth, false});
  }

  [[nodiscard]] Wake wake() const override { return wake_to_blink(); }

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

ScriptedSource::ScriptedSource(const UpdateGraph& graph, const Schema& schema, ScriptedKind kind)
    : table_(
          graph.engine_->create(graph.engine_->new_node("scripted"), graph.graph_, {}, [&](auto) {
            constexpr std::array growths = {Growth::Any, Growth::AddOnly, Growth::AppendOnly,
                                            Growth::Blink};
            return std::make_unique<DeltaSource>(graph.engine_->environment(), schema,
                                                 growths[static_cast<std::size_t>(kind)]);
          })) {}

void ScriptedSource::apply(ScriptedChange change) const {
  Delta delta{.removed = RowSet::of(change.removed),
              .added = RowSet::of(change.added),
              .modified = RowSet::of(change.modified)};
  for (const Shift shift : change.shifts) {
    delta.shifts.add(shift);
  }
  for (const std::string& name : change.modified_columns) {
    delta.modified_columns.add(table_.schema().index_of(name));
  }
  const Node& node = *table_.handle()->node;
  Input input;
  input.parts.push_back({node.id, edit::Change{std::move(delta), std::move(change.added_rows),
                                               std::move(change.modified_rows)}});
  node.graph->push(std::move(input), InputQueue::IfFull::Exceed);
}

} // namespace tickgraph
