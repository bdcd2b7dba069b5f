#pragma once

#include "tests/harness/steps.hpp"

#include <tickgraph/update_graph.hpp>

/// Operations that keep or forget rows, each with its naive twin.
namespace tickgraph::harness {

/// Of a table that blinks or only adds.
Step ring_table(int capacity, bool initialize = true);
/// It returns a static table as it is, because `check` also builds on static copies.
Step blink_to_append_only();
Step remove_blink();
Step add_only_to_blink();
Step keep_last(const UpdateGraph& graph, const std::string& ts_col, Duration duration);
/// The trigger must blink or only append, so that its rows show when it changes. It gives one stamp
/// column, which an incremental snapshot then drops, as rows do not show which were modified.
Step snapshot_when(const Query& trigger, const SnapshotWhenOptions& options);

} // namespace tickgraph::harness
