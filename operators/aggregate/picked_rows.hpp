#pragma once

#include "operators/aggregate/aggregator.hpp"
#include "storage/array_column.hpp"

#include <mutex>

namespace tickgraph {

/// The rows that an aggregator picks from a static table, found when they are first asked for.
/// Threads: any, once the aggregation has loaded.
class PickedRows {
public:
  PickedRows(const Aggregator& aggregator, const ColumnPtr& results);

  /// Names the rows of the aggregated table, before it loads.
  void show_in(std::shared_ptr<const TrackedRows> groups) { groups_ = std::move(groups); }

  /// Nothing if there are more than `most`.
  [[nodiscard]] std::optional<RowSet> rows(std::size_t most);

private:
  /// For each group, the key of its row, or a vector of those.
  ColumnPtr keys_;
  std::shared_ptr<const TrackedRows> groups_;
  std::mutex mutex_;
  std::optional<RowSet> rows_;
};

/// `source`, for reading the picked rows alone. Those come in the order of their groups, which
/// would keep all of a file's column in memory, so the first read of one copies them in the file's
/// order.
ColumnPtr copied_once(const ColumnPtr& source, std::shared_ptr<PickedRows> picked,
                      std::shared_ptr<const Recyclers> recyclers);

} // namespace tickgraph
