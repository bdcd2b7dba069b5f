#include "operators/operations.hpp"

#include "base/errors.hpp"

#include <algorithm>

namespace tickgraph {

const OperationKinds& operation_kinds() {
  static const OperationKinds kinds = [] {
    OperationKinds all;
    std::vector<bool Settings::*> index_settings;
    const auto add = [&](std::initializer_list<void (*)(OperationKinds&)> families,
                         bool Settings::* index_setting) {
      for (const auto declare : families) {
        declare(all);
      }
      index_settings.resize(all.size(), index_setting);
    };
    add({declare_filters}, &Settings::use_data_index_for_where);
    add({declare_aggregations}, &Settings::use_data_index_for_aggregation);
    add({declare_joins, declare_as_of_joins}, &Settings::use_data_index_for_joins);
    add({declare_selects, declare_column_operations, declare_sorts, declare_slices, declare_merges,
         declare_windows, declare_ungroups, declare_partitions, declare_histories, declare_indexes},
        nullptr);
    for (std::size_t index = 0; index < all.size(); ++index) {
      all[index].index_setting = index_settings[index];
    }
    return all;
  }();
  return kinds;
}

const OperationKind& find_operation(std::string_view name) {
  return find_by_name(operation_kinds(), name, "operation");
}

} // namespace tickgraph
