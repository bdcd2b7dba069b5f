#pragma once

#include "operators/pushdown/filter_log.hpp"
#include "runtime/engine.hpp"

namespace tickgraph {

/// If the operator has filters, keeps their plans in the node and lets them write to the trace.
inline void connect_filters(Operator& made, Node& node, Engine& engine) {
  if (auto* log = dynamic_cast<FilterLog*>(&made)) {
    log->tracer = engine.system().tracer;
    log->table_id = node.id;
    node.filter_plans = std::move(log->plans);
  }
}

} // namespace tickgraph
