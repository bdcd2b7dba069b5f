#pragma once

#include "tests/simulation/picker.hpp"

/// Random operations on one table, with arguments that fit its columns and its kind.
namespace tickgraph::harness {

/// An operation, after any that prepare its input.
using Steps = std::vector<Step>;

Step draw_filter(Picker& pick);
/// An operation whose twin is exact, and so can feed another's without the table's actual rows.
Steps draw_exact(Picker& pick);
Steps draw_aggregation(Picker& pick);
Steps draw_window(Picker& pick);
/// An operation that keeps or forgets the rows of a table that blinks or only appends.
Steps draw_history(Picker& pick);

} // namespace tickgraph::harness
