#pragma once

#include "tools/query/json.hpp"

namespace tickgraph {

/// Names with their values, as a command line has them in NAME=VALUE.
using Assignments = std::vector<std::pair<std::string, std::string>>;

/// The query's parameters, if it has any, with the values that override them.
Params params_of(const Json* in_file, const Assignments& overrides);

/// Those of `params` whose names are words in the strings of `json`.
Params params_named_in(const Json& json, const Params& params);

/// Calls `make` with only the parameters that `step` names, because a table keeps a copy of all
/// that it is given.
template <class Make> auto with_params_for(const Json& step, const Params& params, Make make) {
  try {
    return make(params_named_in(step, params));
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::UnknownName) {
      throw;
    }
    return make(params); // So that the message can offer the nearest of them all.
  }
}

} // namespace tickgraph
