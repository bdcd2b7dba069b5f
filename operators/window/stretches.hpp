#pragma once

#include "operators/keys/delta_splitter.hpp"
#include "operators/window/window.hpp"

namespace tickgraph::window {

/// Rows of a group whose results a change may have altered.
struct Stretch {
  Span wanted;
  /// The rows to read for them. Those that reach the group's end restore its state for appends.
  Span read;
};

/// Applies `change` to its group's `rows`, and returns where they differ now: in order, and with an
/// unchanged row between any two places. A removal leaves an empty span.
Array<Span> apply_change(const GroupDelta& change, RowSet& rows);

/// What to compute again after changes at `places`, under a rolling `window`. `times` is null
/// unless that goes by time.
Array<Stretch> stretches_around(std::span<const Span> places, const RowSet& rows, Window window,
                                const ColumnSource* times);

} // namespace tickgraph::window
