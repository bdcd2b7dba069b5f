#pragma once

#include "tests/simulation/picker.hpp"

/// Checks of what can be built on a table and is no table itself.
namespace tickgraph::harness {

/// A queued listener, which is polled after some cycles.
Probe follow(const Table& table, Picker& pick);
/// A data index, which later operations on the table may also use.
Probe look_up(const Table& table, Picker& pick);
Probe walk_tree(const Table& table, Picker& pick);
Probe walk_rollup(const Table& table, Picker& pick);

} // namespace tickgraph::harness
