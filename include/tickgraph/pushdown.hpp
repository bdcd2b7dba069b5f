#pragma once

#include <string>
#include <vector>

namespace tickgraph {

class Table;

/// What one filter can do to avoid testing rows.
struct FilterPlan {
  std::string filter;
  /// The techniques that suit it, as the trace names them, or else why it tests every row.
  std::string uses;
};

/// One for each filter of a table that `where` or `where_one_of` made, as of that moment.
[[nodiscard]] std::vector<FilterPlan> filter_plans(const Table& table);

} // namespace tickgraph
