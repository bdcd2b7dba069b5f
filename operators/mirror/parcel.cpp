#include "operators/mirror/parcel.hpp"

#include "operators/backlog.hpp"
#include "operators/history/delta_merger.hpp"
#include "operators/slice/positions.hpp"

#include <ranges>

namespace tickgraph {
namespace {

/// For each of `rows`, where its latest values are among those of all the parcels.
Array<std::uint32_t> latest_values(std::span<const Parcel> parcels, const RowSet& rows) {
  std::size_t offset = 0;
  for (const Parcel& parcel : parcels) {
    offset += parcel.rows.size();
  }
  Array<std::uint32_t> sources(rows.size());
  // The rows still to be found, by their keys after the parcel at hand and by their positions in
  // `rows`. Shifts keep order, so the two pair up by rank.
  RowSet wanted = rows;
  RowSet positions = RowSet::range(0, rows.size());
  for (const Parcel& parcel : std::views::reverse(parcels)) {
    offset -= parcel.rows.size();
    const RowSet found = wanted.intersect(parcel.rows);
    const RowSet filled = keys_at(positions, positions_of(wanted, found));
    const Array<RowKey> from = positions_of(parcel.rows, found).keys();
    const Array<RowKey> to = filled.keys();
    for (std::size_t index = 0; index < to.size(); ++index) {
      sources[static_cast<std::size_t>(to[index])] =
          static_cast<std::uint32_t>(offset + static_cast<std::size_t>(from[index]));
    }
    wanted.remove(found);
    positions.remove(filled);
    wanted = parcel.delta.shifts.undo(wanted);
  }
  return sources;
}

} // namespace

Parcel Parcel::of(const TableData& table, const Delta& delta) {
  RowSet rows = delta.added.unite(delta.modified);
  Batch values = batch_of_rows(table, rows);
  return {delta, std::move(rows), std::move(values)};
}

Parcel Parcel::merge(std::span<const Parcel> parcels, const RowSet& rows_before, Growth growth) {
  const std::vector<Column>& columns = parcels[0].values.columns();
  const bool stacks = growth == Growth::Blink || growth <= Growth::AppendOnly;
  Parcel merged;
  if (stacks) {
    for (const Parcel& parcel : parcels) {
      merged.rows.insert(
          growth == Growth::Blink
              ? RowSet::range(static_cast<RowKey>(merged.rows.size()), parcel.rows.size())
              : parcel.rows);
    }
    merged.delta.added = merged.rows;
  } else if (parcels.size() > 1) {
    DeltaMerger merger(rows_before, columns.size());
    for (const Parcel& parcel : parcels) {
      merger.add(parcel.delta, changed_rows(parcel.delta));
    }
    merged.delta = merger.take();
    merged.rows = merged.delta.added.unite(merged.delta.modified);
  } else {
    return parcels[0];
  }
  if (parcels.size() == 1) {
    merged.values = parcels[0].values;
    return merged;
  }

  const Array<std::uint32_t> sources =
      stacks ? Array<std::uint32_t>() : latest_values(parcels, merged.rows);
  std::vector<Column> values;
  values.reserve(columns.size());
  for (const Column& column : columns) {
    std::vector<Chunk> chunks;
    for (const Parcel& parcel : parcels) {
      std::ranges::copy(parcel.values.columns()[values.size()].chunks(),
                        std::back_inserter(chunks));
    }
    const Chunk all = Chunk::concat(column.type(), chunks);
    values.emplace_back(column.name(), column.type(),
                        std::vector{stacks ? all : all.take(sources)});
  }
  merged.values = Batch(std::move(values));
  return merged;
}

} // namespace tickgraph
