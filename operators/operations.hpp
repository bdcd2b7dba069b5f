#pragma once

#include "operators/arguments.hpp"
#include "operators/operator.hpp"

namespace tickgraph {

/// All that making an operator takes.
struct Request {
  const TablePtr& parent;
  const Arguments& arguments;
  const Params& params;
  const EnvironmentPtr& environment;
  /// Differs by run and by table.
  std::uint64_t random_seed;
};

/// The declaration of a table operation. C++ methods and query files both go through it.
struct OperationKind {
  std::string name;
  std::vector<Parameter> parameters;
  std::function<OperatorPtr(const Request&)> make;
};

using OperationKinds = std::vector<OperationKind>;

/// Throws `ErrorKind::UnknownName`, offering the nearest.
const OperationKind& find_operation(std::string_view name);

// Each family declares its operations beside its operators.
void declare_filters(OperationKinds& kinds);
void declare_selects(OperationKinds& kinds);
void declare_column_operations(OperationKinds& kinds);
void declare_sorts(OperationKinds& kinds);
void declare_slices(OperationKinds& kinds);
void declare_aggregations(OperationKinds& kinds);

} // namespace tickgraph
