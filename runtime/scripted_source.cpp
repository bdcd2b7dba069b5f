#include "runtime/scripted_source.hpp"

#include "operators/source/sources.hpp"
#include "runtime/engine.hpp"

namespace tickgraph {

ScriptedSource::ScriptedSource(const UpdateGraph& graph, const Schema& schema, ScriptedKind kind)
    : table_(
          graph.engine_->create(graph.engine_->new_node("scripted"), graph.graph_, {}, [&](auto) {
            constexpr std::array growths = {Growth::Any, Growth::AddOnly, Growth::AppendOnly,
                                            Growth::Blink};
            return make_delta_source(graph.engine_->environment(), schema,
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
