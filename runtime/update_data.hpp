#pragma once

#include "actors/node.hpp"
#include "runtime/rows_data.hpp"

#include <tickgraph/listener.hpp>

namespace tickgraph {

/// What an `Update` reads: a live table for an inline listener, and copies for a queued one.
class UpdateData {
public:
  enum class Part : std::uint8_t { Removed, Added, Modified, ModifiedPrevious };

  UpdateData(const Schema& table_schema, const Delta& change, const Step& when,
             std::span<const NodePtr> named)
      : schema(table_schema), delta(change), step(when), reads(named) {}

  /// `keys` are those of that part of the delta.
  [[nodiscard]] virtual Rows rows(Part part, RowSet keys) const = 0;
  [[nodiscard]] virtual Rows table() const = 0;
  /// The table of `reads[index]`.
  [[nodiscard]] virtual Rows read(std::size_t index) const = 0;

  const Schema& schema;
  const Delta& delta;
  const Step& step;
  std::span<const NodePtr> reads;

protected:
  ~UpdateData() = default;
};

/// The host's side of one listener.
struct ListenerCalls {
  UpdateCallback on_update;
  std::function<void(const Error&)> on_error;
  NodePtr node;
  std::vector<NodePtr> reads;

  [[nodiscard]] bool is_attached() const { return node->state == Node::State::Live; }
  void update(const UpdateData& data) const;
  void error(const Error& cause) const noexcept;
};

// The first parent is the table that it follows, and the others are `calls.reads`.

OperatorPtr make_inline_listener(const EnvironmentPtr& environment,
                                 std::span<const TablePtr> parents, ListenerCalls calls);
/// If there are first rows, sets `announce`, which queues them. Call it once the node is complete.
OperatorPtr make_queued_listener(const EnvironmentPtr& environment,
                                 std::span<const TablePtr> parents, ListenerCalls calls,
                                 const ListenOptions& options, std::function<void()>& announce);

/// The table of a listener's node: it has no rows, and ticks if any parent does.
TableData listener_table(std::span<const TablePtr> parents);

} // namespace tickgraph
