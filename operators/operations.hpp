#pragma once

#include "operators/arguments.hpp"
#include "operators/operator.hpp"

namespace tickgraph {

/// All that making an operator takes.
struct Request {
  /// The table that the operation is applied to, and then those among its arguments.
  std::span<const TablePtr> parents;
  const Arguments& arguments;
  const Params& params;
  const EnvironmentPtr& environment;
  /// Differs by run and by table.
  std::uint64_t random_seed;
  /// What errors call each parent, such as "table 'trades'". None if they have no names.
  std::span<const std::string> parent_labels{};
  const TablePtr& parent = parents[0];

  /// The parent that an argument of `Parameter::Kind::Table` names.
  [[nodiscard]] const TablePtr& table(std::string_view name) const {
    return parents[static_cast<std::size_t>(arguments.integer(name))];
  }
};

/// The declaration of a table operation. C++ methods and query files both go through it.
struct OperationKind {
  std::string name;
  std::vector<Parameter> parameters;
  std::function<OperatorPtr(const Request&)> make;
  /// The setting that lets it use data indexes, if it can.
  bool Settings::* index_setting = nullptr;
};

using OperationKinds = std::vector<OperationKind>;

const OperationKinds& operation_kinds();
/// Throws `ErrorKind::UnknownName`, offering the nearest.
const OperationKind& find_operation(std::string_view name);

// Each family declares its operations beside its operators.
void declare_filters(OperationKinds& kinds);
void declare_selects(OperationKinds& kinds);
void declare_column_operations(OperationKinds& kinds);
void declare_sorts(OperationKinds& kinds);
void declare_slices(OperationKinds& kinds);
void declare_aggregations(OperationKinds& kinds);
void declare_joins(OperationKinds& kinds);
void declare_as_of_joins(OperationKinds& kinds);
void declare_merges(OperationKinds& kinds);
void declare_windows(OperationKinds& kinds);
void declare_ungroups(OperationKinds& kinds);
void declare_partitions(OperationKinds& kinds);
void declare_histories(OperationKinds& kinds);
void declare_indexes(OperationKinds& kinds);

} // namespace tickgraph
