#include "operators/select/placement.hpp"

#include "operators/select/cell_maps.hpp"

namespace tickgraph {
namespace {

/// A sparse column packs its thin blocks, but still needs kilobytes of directory for each region of
/// this many keys that has a row. That outweighs a map once regions have few rows.
constexpr std::uint64_t region_keys = 1 << 20;
constexpr std::size_t least_rows_per_region = 64;
constexpr std::size_t regions_always_allowed = 128;

/// How many aligned stretches of `keys` keys, a multiple of 64, have a row.
std::size_t count_occupied(const RowSet& rows, std::uint64_t keys) {
  const std::uint64_t words = keys / 64;
  std::size_t count = 0;
  for (row_tree::Cursor at = rows.cursor(); at.valid(); at.seek((at.word() / words + 1) * words)) {
    ++count;
  }
  return count;
}

bool is_flat(const RowSet& rows) { return rows.empty() || rows.last() == std::ssize(rows) - 1; }

} // namespace

template <class Use> auto StoredColumn::with_cells(Keys keys, Version version, Use use) const {
  if (!ranks_ && !map_) {
    return use(keys);
  }
  if (const std::optional<Keys> range = ranks_ ? ranks_->range_of(keys) : std::nullopt) {
    return use(*range);
  }
  const Chunk cells = ranks_ ? ranks_->read(keys, version) : map_->read(keys, version);
  return use(Keys(cells.cells<RowKey>()));
}

void StoredColumn::write(Keys keys, const Chunk& values, Cells cells) {
  with_cells(keys, Version::Current, [&](Keys places) { cells_->write(places, values, cells); });
}

Chunk StoredColumn::read(Keys keys, Version version) const {
  return with_cells(keys, version, [&](Keys places) { return cells_->read(places, version); });
}

ColumnPtr StoredColumn::freeze(Freezer& freezer) const {
  if (!ranks_ && !map_) {
    return freezer(cells_);
  }
  // The cast is safe because nobody gets to write through the result.
  auto frozen = std::make_shared<StoredColumn>(std::const_pointer_cast<ArrayColumn>(
      std::static_pointer_cast<const ArrayColumn>(freezer(cells_))));
  frozen->ranks_ = ranks_;
  frozen->map_ = map_ ? freezer(map_) : nullptr;
  return frozen;
}

bool is_stored(const ColumnPtr& column) {
  return dynamic_cast<const ArrayColumn*>(column.get()) != nullptr ||
         dynamic_cast<const StoredColumn*>(column.get()) != nullptr;
}

std::shared_ptr<StoredColumn> Placement::add(std::shared_ptr<ArrayColumn> by_key) {
  return columns_.emplace_back(std::make_shared<StoredColumn>(std::move(by_key)));
}

std::shared_ptr<ArrayColumn> Placement::dense_column(Type type) const {
  return std::make_shared<ArrayColumn>(type, Layout::Dense, environment_->recyclers,
                                       environment_->new_blocks);
}

bool Placement::rank_if_sparse() {
  const RowSet& rows = parent_->rows();
  const double most_overhead = environment_->settings.maximum_static_select_memory_overhead;
  if (is_ranked_ || is_flat(rows) || most_overhead < 0 ||
      static_cast<double>(count_occupied(rows, block_rows)) <=
          most_overhead * static_cast<double>(divide_up(rows.size(), block_rows))) {
    return is_ranked_;
  }
  const auto ranks = std::make_shared<const CellRanks>(rows);
  for (const auto& column : columns_) {
    column->cells_ = dense_column(column->type());
    column->ranks_ = ranks;
  }
  is_ranked_ = true;
  return true;
}

std::optional<Cells> Placement::follow(const Delta& delta) {
  if (!parent_->is_ticking()) {
    return rank_if_sparse() ? std::optional(Cells::Unused) : std::nullopt;
  }
  const RowSet& rows = parent_->rows();
  if (!map_ && (always_redirects_ ? !is_flat(rows) : has_scattered(delta))) {
    redirect(delta.shifts.undo(rows.minus(delta.added)).unite(delta.removed));
  }
  return map_ ? std::optional(map_->follow(delta, rows)) : std::nullopt;
}

bool Placement::has_scattered(const Delta& delta) {
  arrivals_to_check_ -= std::ssize(delta.added) + std::ssize(delta.shifts.ranges());
  if (arrivals_to_check_ >= 0 || parent_->has_dense_keys) {
    return false;
  }
  const RowSet& rows = parent_->rows();
  const std::size_t regions = count_occupied(rows, region_keys);
  // Counting costs by the regions, so as many arrivals pay for it.
  arrivals_to_check_ = static_cast<std::int64_t>(regions + regions_always_allowed);
  return regions > regions_always_allowed + rows.size() / least_rows_per_region;
}

void Placement::redirect(const RowSet& rows) {
  map_ = std::make_shared<CellMap>();
  map_->follow({.added = rows}, rows);
  std::vector<std::uint64_t> blocks;
  list_blocks(rows, blocks);
  const std::vector<ThinBlock> emptied = thin_blocks(blocks, {});
  for (const auto& column : columns_) {
    const auto by_key = std::exchange(column->cells_, dense_column(column->type()));
    column->map_ = map_;
    for_each_run(rows, [&](Keys keys) {
      column->write(keys, by_key->read(keys, Version::Current), Cells::Unused);
    });
    by_key->end_cycle(emptied);
  }
}

void Placement::end_cycle() {
  if (!map_ && !is_ranked_) {
    return;
  }
  const std::vector<ThinBlock> thin = map_ ? map_->end_cycle() : std::vector<ThinBlock>();
  std::vector<std::uint64_t> new_blocks;
  for (const auto& column : columns_) {
    column->cells_->end_cycle(thin);
    // Cells fill from the lowest, so a new block is not worth packing.
    column->cells_->take_new_blocks(new_blocks);
  }
}

} // namespace tickgraph
