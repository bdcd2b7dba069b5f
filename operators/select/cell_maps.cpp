#include "operators/select/cell_maps.hpp"

#include "base/bits.hpp"

#include <algorithm>

namespace tickgraph {
namespace {

template <class CellOf> Chunk cells_of(Keys keys, CellOf cell_of) {
  Chunk chunk(Type::Long, keys.size());
  const auto cells = chunk.mutable_cells<RowKey>();
  for (std::size_t index = 0; index < keys.size(); ++index) {
    cells[index] = cell_of(keys[index]);
  }
  return chunk;
}

} // namespace

CellRanks::CellRanks(RowSet rows) : ColumnSource(Type::Long), rows_(std::move(rows)) {
  if (rows_.empty()) {
    return;
  }
  first_word_ = row_tree::word_of(rows_.first());
  const std::uint64_t count = row_tree::word_of(rows_.last()) - first_word_ + 1;
  if (count > rows_.size()) {
    return;
  }
  words_.resize(count, Word{});
  std::size_t before = 0;
  for (row_tree::Cursor at = rows_.cursor(); at.valid(); at.next()) {
    for (std::uint64_t word = at.word(); word < at.end(); ++word) {
      words_[word - first_word_] = {at.bits(), before};
      before += count_bits(at.bits());
    }
  }
}

RowKey CellRanks::rank(RowKey key) const {
  if (words_.empty()) {
    return static_cast<RowKey>(rows_.rank(key));
  }
  const Word& word = words_[row_tree::word_of(key) - first_word_];
  return static_cast<RowKey>(word.before + count_bits(word.bits & (row_tree::bit_of(key) - 1)));
}

std::optional<Keys> CellRanks::range_of(Keys keys) const {
  const RowKey first = rank(keys[0]);
  if (keys.is_ascending() && rank(keys[keys.size() - 1]) - first + 1 == std::ssize(keys)) {
    return Keys::range(first, keys.size());
  }
  return std::nullopt;
}

Chunk CellRanks::read(Keys keys, Version /*version*/) const {
  return cells_of(keys, [this](RowKey key) { return rank(key); });
}

ColumnPtr CellRanks::freeze(Freezer& /*freezer*/) const {
  return std::make_shared<CellRanks>(rows_);
}

Array<RowKey> CellMap::take(const RowSet& keys) {
  Array<RowKey> cells = keys.keys();
  for (RowKey& item : cells) {
    const auto entry = current_.find(item);
    previous_.insert(*entry);
    item = entry->second;
    current_.erase(entry);
  }
  return cells;
}

void CellMap::give(const RowSet& keys, std::span<const RowKey> cells) {
  auto cell = cells.begin();
  for (const RowKey key : keys.keys()) {
    current_.emplace(key, *cell++);
  }
}

Cells CellMap::follow(const Delta& delta, const RowSet& rows) {
  Array<RowKey> cells = take(delta.removed);
  std::ranges::sort(cells);
  const RowSet freed = RowSet::of(cells);
  used_.remove(freed);
  free_.insert(freed);
  list_blocks(freed, suspect_blocks_);

  if (!delta.shifts.empty()) {
    const MovedRows moved = delta.moved(rows);
    give(moved.to, take(moved.from));
  }

  const RowSet reused = free_.slice(0, delta.added.size());
  const RowSet taken = reused.unite(RowSet::range(static_cast<RowKey>(used_.size() + free_.size()),
                                                  delta.added.size() - reused.size()));
  free_.remove(reused);
  used_.insert(taken);
  give(delta.added, taken.keys());
  return reused.empty() ? Cells::Unused : Cells::MaybeUsed;
}

std::vector<ThinBlock> CellMap::end_cycle() {
  // Clearing would cost by the largest cycle there has been.
  previous_ = Map();
  if (current_.size() < current_.bucket_count() / 8) {
    current_.rehash(0);
  }
  // The first block is where the next rows go.
  std::erase(suspect_blocks_, 0);
  return thin_blocks(std::exchange(suspect_blocks_, {}), used_);
}

Chunk CellMap::read(Keys keys, Version version) const {
  if (version == Version::Current || previous_.empty()) {
    return cells_of(keys, [this](RowKey key) { return current_.at(key); });
  }
  return cells_of(keys, [this](RowKey key) {
    const auto entry = previous_.find(key);
    return entry != previous_.end() ? entry->second : current_.at(key);
  });
}

ColumnPtr CellMap::freeze(Freezer& /*freezer*/) const {
  auto frozen = std::make_shared<CellMap>();
  frozen->current_ = current_;
  return frozen;
}

} // namespace tickgraph
