#include "storage/lazy_column.hpp"

#include "base/bits.hpp"
#include "storage/cells.hpp"

#include <algorithm>
#include <numeric>

namespace tickgraph {
namespace {

struct Cell {
  std::size_t block;
  std::size_t row;
};

Cell cell_of(RowKey piece_start, RowKey key) {
  const auto first = static_cast<std::size_t>(piece_start);
  const auto row = static_cast<std::size_t>(key);
  const std::size_t block = row / block_rows - first / block_rows;
  return {block, block == 0 ? row - first : row % block_rows};
}

Chunk take(const Piece& piece, std::span<const RowKey> keys) {
  const Chunk& model = piece.blocks[0];
  Chunk taken(model.type(), keys.size(), model.dictionary());
  visit_width(model.type(), [&]<class T>(T) {
    std::ranges::transform(keys, taken.mutable_cells<T>().data(),
                           [first = piece.first, cells = piece.cells.data()](RowKey key) {
                             const Cell cell = cell_of(first, key);
                             return static_cast<const T*>(cells[cell.block])[cell.row];
                           });
  });
  if (piece.has_nulls) {
    std::uint64_t* valid = taken.mutable_validity();
    for (std::size_t index = 0; index < keys.size(); ++index) {
      const Cell cell = cell_of(piece.first, keys[index]);
      assign_bit(valid, index, !piece.blocks[cell.block].is_null(cell.row));
    }
  }
  return taken;
}

/// GCC drops a call of a function that only prefetches, unless it is inlined first.
[[gnu::always_inline]] inline void prefetch(const Piece& piece, std::span<const RowKey> keys,
                                            std::size_t width) {
  for (const RowKey key : keys) {
    const Cell cell = cell_of(piece.first, key);
    __builtin_prefetch(static_cast<const char*>(piece.cells[cell.block]) + cell.row * width);
  }
}

} // namespace

Chunk LazyColumn::read(Keys keys, Version /*version*/) const {
  PiecePtr piece;
  if (keys.is_ascending()) {
    return read_in_order(keys, Access::InOrder, piece);
  }
  return std::is_sorted(keys.list(), keys.list() + keys.size())
             ? read_in_order(keys, Access::Redirected, piece)
             : read_scattered(keys);
}

std::vector<LazyColumn::Stretch> LazyColumn::stretches(const RowSet& rows) const {
  std::vector<Stretch> found;
  for (std::size_t first = 0, end = 0; first < rows.size(); first = end) {
    const std::size_t region = cache_->region_of(rows.at(first));
    end = rows.rank(cache_->region_start(region + 1));
    const bool is_ready = cache_->is_ready(index_, cache_->piece_of(rows.at(first))) &&
                          cache_->is_ready(index_, cache_->piece_of(rows.at(end - 1)));
    found.push_back({rows.slice(first, end - first),
                     is_ready ? 0 : cache_->source().decoded_bytes({index_, 0})});
  }
  return found;
}

std::vector<Chunk> LazyColumn::read_stretch(const RowSet& rows, bool others_follow) const {
  const Access access = rows.is_contiguous() || others_follow ? Access::InOrder : Access::Passing;
  std::vector<Chunk> chunks;
  PiecePtr piece;
  for_each_run(rows, [&](Keys keys) { chunks.push_back(read_in_order(keys, access, piece)); });
  return chunks;
}

Chunk LazyColumn::read_in_order(Keys keys, Access access, PiecePtr& piece) const {
  std::vector<Chunk> parts;
  for (std::size_t done = 0; done < keys.size(); done += parts.back().size()) {
    const std::size_t number = cache_->piece_of(keys[done]);
    if (!piece || piece->first != cache_->piece_start(number)) {
      piece.reset();
      piece = cache_->get(index_, number, access);
    }
    if (keys.is_range()) {
      const Cell cell = cell_of(piece->first, keys[done]);
      const Chunk& block = piece->blocks[cell.block];
      parts.push_back(block.slice(cell.row, std::min(keys.size() - done, block.size() - cell.row)));
    } else {
      const RowKey* first = keys.list() + done;
      parts.push_back(take(*piece, {first, std::lower_bound(first, keys.list() + keys.size(),
                                                            cache_->piece_start(number + 1))}));
    }
  }
  return Chunk::concat(type(), parts);
}

/// Judged by the first row's region.
std::size_t LazyColumn::bytes_between(RowKey first, RowKey last) const {
  const RegionSource& source = cache_->source();
  const std::size_t region = cache_->region_of(first);
  return static_cast<std::size_t>(last - first) *
         divide_up(source.decoded_bytes({index_, region}), source.region_sizes()[region]);
}

/// Groups the keys by piece, so that each piece is asked for once and soon let go.
Chunk LazyColumn::read_scattered(Keys keys) const {
  const std::span list(keys.list(), keys.size());
  const auto [least, greatest] = std::ranges::minmax(list);
  const std::size_t first_piece = cache_->piece_of(least);
  std::vector<std::uint32_t> ends(cache_->piece_of(greatest) - first_piece + 1);
  std::vector<std::uint32_t> places(list.size());
  for (std::size_t index = 0; index < list.size(); ++index) {
    places[index] = static_cast<std::uint32_t>(cache_->piece_of(list[index]) - first_piece);
    ++ends[places[index]];
  }
  std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), 0U);
  std::vector<RowKey> grouped(list.size());
  for (std::size_t index = 0; index < list.size(); ++index) {
    places[index] = ends[places[index]]++;
    grouped[places[index]] = list[index];
  }

  // A whole chunk of keys is seldom the only one.
  const bool is_shuffled =
      list.size() == block_rows && bytes_between(least, greatest) <= cache_->most_bytes();
  std::vector<Chunk> parts;
  PiecePtr waiting;
  std::span<const RowKey> waiting_keys;
  for (std::size_t number = 0, done = 0; number < ends.size(); done = ends[number++]) {
    if (ends[number] == done) {
      continue;
    }
    // One piece's cells are on their way from memory while those of the one before are copied.
    PiecePtr piece = cache_->get(index_, first_piece + number,
                                 is_shuffled ? Access::Shuffled : Access::Scattered);
    const auto piece_keys = std::span(grouped).subspan(done, ends[number] - done);
    prefetch(*piece, piece_keys, type().width());
    if (waiting) {
      parts.push_back(take(*waiting, waiting_keys));
    }
    waiting = std::move(piece);
    waiting_keys = piece_keys;
  }
  parts.push_back(take(*waiting, waiting_keys));
  return Chunk::concat(type(), parts).take(places);
}

} // namespace tickgraph
