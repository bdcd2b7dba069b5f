#pragma once

#include <tickgraph/function.hpp>

#include <memory>
#include <string>

namespace tickgraph {

class Table;

/// As `Runtime::register_function`, in the runtime that `table` is in, but the runtime does not
/// keep `function`: it goes once the host and the tables that call it have let go. A transform
/// makes tables for each new key, so the host must hold its functions for as long as it ticks.
void lend_function(const Table& table, const std::string& name,
                   const std::shared_ptr<const Function>& function);

} // namespace tickgraph
