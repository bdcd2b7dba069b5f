#include "operators/pushdown/zones.hpp"

#include "storage/sorted_column.hpp"
#include "storage/stacked_column.hpp"

#include <algorithm>

namespace tickgraph {
namespace {

class ZoneFinder {
public:
  ZoneFinder(const RowSet& rows, bool through_merges)
      : rows_(rows), through_merges_(through_merges) {}

  /// Looks at the rows from `first` to `last`, whose keys in `column` are lower by `offset`.
  void look_in(const ColumnSource& column, RowKey first, RowKey last, RowKey offset, bool merged) {
    if (dynamic_cast<const SortedColumn*>(&column) != nullptr) {
      found.push_back({first, last, nullptr, {}, merged});
    } else if (const auto* lazy = dynamic_cast<const LazyColumn*>(&column)) {
      const PieceCache& cache = lazy->cache();
      for_each_range(first, last, [&](RowKey key) {
        const std::size_t region = cache.region_of(key - offset);
        found.push_back({cache.region_start(region) + offset,
                         std::min(last, cache.region_start(region + 1) + offset - 1),
                         &cache.source(),
                         {lazy->index(), region},
                         merged});
        return found.back().last;
      });
    } else if (const auto* stacked = dynamic_cast<const StackedColumn*>(&column);
               stacked != nullptr && through_merges_) {
      const std::vector<Stack::Part>& parts = stacked->stack().parts();
      for_each_range(first, last, [&](RowKey key) {
        const auto next = std::ranges::upper_bound(parts, key - offset, {}, &Stack::Part::first);
        const Stack::Part& part = *std::prev(next);
        const RowKey end = next == parts.end() ? last : std::min(last, next->first + offset - 1);
        look_in(*part.table->columns[stacked->column()], key, end, offset + part.first, true);
        return end;
      });
    }
  }

  std::vector<Zone> found;

private:
  /// `visit` gets a row's key, and returns the last key of the range that it is in.
  template <class Visit> void for_each_range(RowKey first, RowKey last, const Visit& visit) {
    for (std::size_t position = rows_.rank(first);
         position < rows_.size() && rows_.at(position) <= last;) {
      position = rows_.rank(visit(rows_.at(position)) + 1);
    }
  }

  const RowSet& rows_;
  bool through_merges_;
};

} // namespace

bool may_have_zones(const ColumnSource& column) {
  return dynamic_cast<const SortedColumn*>(&column) != nullptr ||
         dynamic_cast<const LazyColumn*>(&column) != nullptr ||
         dynamic_cast<const StackedColumn*>(&column) != nullptr;
}

std::vector<Zone> zones_of(const ColumnSource& column, const RowSet& rows, bool through_merges) {
  ZoneFinder finder(rows, through_merges);
  if (!rows.empty()) {
    finder.look_in(column, rows.first(), rows.last(), 0, false);
  }
  return std::move(finder.found);
}

} // namespace tickgraph
