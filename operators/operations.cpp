#include "operators/operations.hpp"

#include "base/errors.hpp"

#include <algorithm>

namespace tickgraph {

const OperationKind& find_operation(std::string_view name) {
  static const OperationKinds kinds = [] {
    OperationKinds all;
    for (const auto declare :
         {declare_filters, declare_selects, declare_column_operations, declare_sorts,
          declare_slices, declare_aggregations, declare_joins, declare_as_of_joins, declare_merges,
          declare_windows, declare_ungroups, declare_partitions, declare_histories}) {
      declare(all);
    }
    return all;
  }();
  return find_by_name(kinds, name, "operation");
}

} // namespace tickgraph
