#pragma once

#include "operators/operations.hpp"
#include "operators/window/output.hpp"

namespace tickgraph::window {

/// What the `ops` of an update_by ask for.
struct Functions {
  std::vector<Function> list;
  /// The one time column of all that go by time.
  std::optional<TimeColumn> time;
};

Functions parse_functions(const Request& request);

} // namespace tickgraph::window
