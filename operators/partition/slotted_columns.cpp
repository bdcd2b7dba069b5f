#include "operators/partition/slotted_columns.hpp"

#include <algorithm>

namespace tickgraph {
namespace {

/// Calls `visit(slot, first, count)` for each stretch of `keys` that lies in one slot.
template <class Visit> void for_each_slot(Keys keys, int bits, Visit visit) {
  for (std::size_t first = 0, end = 0; first < keys.size(); first = end) {
    const RowKey slot = keys[first] >> bits;
    while (end < keys.size() && keys[end] >> bits == slot) {
      ++end;
    }
    visit(slot, first, end - first);
  }
}

void replace_positions_by_keys(const RowSet& rows, std::span<RowKey> cells, bool ascending) {
  const auto first = static_cast<std::size_t>(cells[0]);
  if (rows.is_contiguous()) {
    const RowKey base = rows.first();
    std::ranges::transform(cells, cells.begin(), [&](RowKey position) { return base + position; });
    return;
  }
  // Listing a stretch of keys costs about a tenth as much a key as finding each.
  const auto stretch = static_cast<std::size_t>(cells.back() - cells[0]) + 1;
  if (ascending && cells.size() > 4 && stretch <= 8 * cells.size()) {
    const Array<RowKey> listed = rows.slice(first, stretch).keys();
    for (RowKey& cell : cells) {
      cell = listed[static_cast<std::size_t>(cell) - first];
    }
    return;
  }
  for (RowKey& cell : cells) {
    cell = rows.at(static_cast<std::size_t>(cell));
  }
}

} // namespace

Chunk SlottedKeys::read(Keys keys, Version version) const {
  const auto& state = slots.in(version);
  Chunk inner(Type::Long, keys.size());
  const auto cells = inner.mutable_cells<RowKey>();
  const RowKey mask = (RowKey{1} << state.layout.bits) - 1;
  for (std::size_t index = 0; index < cells.size(); ++index) {
    cells[index] = keys[index] & mask;
  }
  if (state.layout.by_position) {
    for_each_slot(keys, state.layout.bits, [&](RowKey slot, std::size_t first, std::size_t count) {
      const Rows& rows = state.items.at(slot);
      replace_positions_by_keys(version == Version::Previous && rows.before ? *rows.before
                                                                            : rows.tracked->current,
                                cells.subspan(first, count), keys.is_ascending());
    });
  }
  return inner;
}

ColumnPtr SlottedKeys::freeze(Freezer& /*freezer*/) const {
  auto frozen = std::make_shared<SlottedKeys>();
  frozen->slots.now.layout = slots.now.layout;
  if (slots.now.layout.by_position) {
    for (const auto& [slot, rows] : slots.now.items) {
      frozen->slots.now.items[slot] = {
          std::make_shared<TrackedRows>(TrackedRows{rows.tracked->current, {}})};
    }
  }
  return frozen;
}

Chunk SlottedColumn::read(Keys keys, Version version) const {
  const auto& state = slots.in(version);
  const Chunk inner = inner_keys_->read(keys, version);
  std::vector<Chunk> parts;
  for_each_slot(keys, state.layout.bits, [&](RowKey slot, std::size_t first, std::size_t count) {
    const auto rows = inner.cells<RowKey>().subspan(first, count);
    parts.push_back(
        state.items.at(slot)->read(keys.is_ascending() ? Keys::ascending(rows) : rows, version));
  });
  return Chunk::concat(type(), parts);
}

ColumnPtr SlottedColumn::freeze(Freezer& freezer) const {
  auto frozen = std::make_shared<SlottedColumn>(*this, freezer(inner_keys_));
  frozen->slots.now = slots.now;
  for (auto& [slot, column] : frozen->slots.now.items) {
    column = freezer(column);
  }
  return frozen;
}

} // namespace tickgraph
