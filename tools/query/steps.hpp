#pragma once

#include "tools/query/json.hpp"
#include "tools/query/step_result.hpp"

namespace tickgraph {

/// The argument to pass where a step has the name of a table.
using TableByName = std::function<Argument(const std::string&)>;

/// The one member of each of `steps`, which is an array.
std::vector<const Json*> calls_of(const Json& steps);

/// The operation that a member such as "where": "X > 0" stands for.
Operation operation_of(const Json& call, const TableByName& table);
/// Calls `visit(name, place)` for each table that a step names, also inside a transform.
void for_each_table_in(const Json& call,
                       const std::function<void(const std::string&, const Json&)>& visit);

/// Throws if the step cannot follow `input`.
StepResult apply_step(const StepResult& input, const Json& call, const Params& params,
                      const TableByName& table);

} // namespace tickgraph
