#include "storage/piece_cache.hpp"

#include "storage/cells.hpp"

#include <algorithm>

namespace tickgraph {
namespace {

/// A piece with this much waste stays in memory. Otherwise reading a sorted table would decode the
/// whole file again for each chunk.
constexpr int most_waste = 8;

int waste_of(Access access) {
  switch (access) {
  case Access::InOrder:
  case Access::Passing:
    return 0;
  case Access::Redirected:
    return 1;
  case Access::Scattered:
    return most_waste / 2;
  default:
    return most_waste;
  }
}

void unify_dictionaries(std::vector<Chunk>& blocks) {
  if (std::ranges::all_of(blocks, [&](const Chunk& block) {
        return block.dictionary() == blocks[0].dictionary();
      })) {
    return;
  }
  const Chunk whole = Chunk::concat(blocks[0].type(), blocks);
  std::size_t first = 0;
  for (Chunk& block : blocks) {
    block = whole.slice(first, block.size());
    first += block.size();
  }
}

} // namespace

PieceCache::PieceCache(RegionSourcePtr source, std::size_t most_bytes,
                       std::shared_ptr<Executor> executor, std::size_t threads)
    : source_(std::move(source)), most_bytes_(most_bytes), executor_(std::move(executor)),
      threads_(std::max<std::size_t>(threads, 1)), columns_(source_->schema().size()) {
  std::size_t row = 0;
  for (const std::size_t size : source_->region_sizes()) {
    const std::size_t region = first_pieces_.size();
    first_pieces_.push_back(starts_.size());
    for (const std::size_t end = row + size; row < end;
         row = std::min(end, (row / piece_rows + 1) * piece_rows)) {
      if (row % piece_rows == 0) {
        aligned_pieces_.push_back(starts_.size());
      }
      starts_.push_back(static_cast<RowKey>(row));
      regions_.push_back(region);
    }
  }
  first_pieces_.push_back(starts_.size());
  aligned_pieces_.push_back(starts_.size());
  starts_.push_back(static_cast<RowKey>(row));
}

std::size_t PieceCache::piece_of(RowKey key) const {
  const std::size_t* aligned = &aligned_pieces_[static_cast<std::size_t>(key) / piece_rows];
  const RowKey* starts = starts_.data();
  const RowKey* after = std::upper_bound(starts + aligned[0] + 1, starts + aligned[1], key);
  return static_cast<std::size_t>(after - starts) - 1;
}

PiecePtr PieceCache::get(std::size_t column, std::size_t piece, Access access) {
  ColumnState& state = columns_[column];
  const std::size_t region = regions_[piece];
  bool may_plan = access <= Access::Redirected;
  Lock lock(mutex_);
  while (true) {
    if (const auto slot = state.slots.find(piece);
        slot != state.slots.end() && slot->second.piece) {
      if (auto& use = slot->second.use; use && access == Access::Shuffled) {
        forget(*use);
        use.reset();
      } else if (use) {
        recent_.splice(recent_.end(), recent_, *use);
      }
      return slot->second.piece;
    }
    if (!state.ahead.empty()) {
      decode_ahead(column, lock);
    } else if (is_busy(column, region)) {
      if (!decode_beside(piece, lock)) {
        progressed_.wait(lock);
      }
    } else if (const std::size_t count =
                   std::exchange(may_plan, false) ? plan_ahead(column, region) : 0;
               count > 0) {
      lock.unlock();
      executor_->run(count, [&](std::size_t /*part*/) {
        Lock own(mutex_);
        decode_ahead(column, own);
      });
      lock.lock();
    } else {
      return decode(column, piece, access, lock);
    }
  }
}

bool PieceCache::is_ready(std::size_t column, std::size_t piece) {
  const Lock lock(mutex_);
  return has(column, piece);
}

bool PieceCache::has(std::size_t column, std::size_t piece) const {
  const auto slot = columns_[column].slots.find(piece);
  return slot != columns_[column].slots.end() && slot->second.piece;
}

bool PieceCache::is_busy(std::size_t column, std::size_t region) const {
  return std::ranges::any_of(columns_[column].streams, [&](const Stream& stream) {
    return stream.region == region && stream.is_busy;
  });
}

PiecePtr PieceCache::decode(std::size_t column, std::size_t piece, Access access, Lock& lock) {
  std::list<Stream>& streams = columns_[column].streams;
  const std::size_t region = regions_[piece];
  auto stream = std::ranges::find(streams, region, &Stream::region);
  if (stream == streams.end()) {
    stream = streams.insert(stream, {region, first_pieces_[region]});
  } else if (stream->next_piece > piece) {
    *stream = {.region = region, .next_piece = first_pieces_[region], .is_shared = true};
  }
  streams.splice(streams.end(), streams, stream);
  stream->is_busy = true;

  std::shared_ptr<Piece> decoded;
  try {
    while (stream->next_piece <= piece) {
      const std::size_t number = stream->next_piece++;
      lock.unlock();
      if (!stream->decoder) {
        stream->decoder = source_->open({column, region});
      }
      auto [blocks, bytes] =
          stream->decoder->read(block_sizes(static_cast<std::size_t>(starts_[number]),
                                            static_cast<std::size_t>(starts_[number + 1])));
      unify_dictionaries(blocks);
      decoded = std::make_shared<Piece>(Piece{starts_[number], std::move(blocks)});
      for (const Chunk& block : decoded->blocks) {
        decoded->cells.at(static_cast<std::size_t>(&block - decoded->blocks.data())) = visit_width(
            block.type(), [&]<class T>(T) -> const void* { return block.cells<T>().data(); });
        bytes += sizeof(Chunk) + block.size() * block.type().width();
        decoded->has_nulls = decoded->has_nulls || block.validity() != nullptr;
      }
      lock.lock();
      if (access != Access::Passing || stream->is_shared) {
        keep({column, number, bytes}, decoded, number == piece ? access : Access::InOrder);
      }
      progressed_.notify_all();
    }
  } catch (...) {
    if (!lock.owns_lock()) {
      lock.lock();
    }
    streams.erase(stream);
    progressed_.notify_all();
    throw;
  }
  stream->is_busy = false;
  if (stream->next_piece == first_pieces_[region + 1]) {
    streams.erase(stream);
  } else if (streams.size() > threads_ + 1) {
    // Each holds a file open, and its pages.
    streams.erase(std::ranges::find(streams, false, &Stream::is_busy));
  }
  return decoded;
}

void PieceCache::keep(const Use& use, PiecePtr piece, Access access) {
  ColumnState& state = columns_[use.column];
  Slot& slot = state.slots[use.piece];
  if (slot.piece) {
    return;
  }
  slot.waste += waste_of(access);
  if (slot.waste < most_waste) {
    slot.use = recent_.insert(recent_.end(), use);
    bytes_ += use.bytes;
    ++state.recent_pieces;
  }
  slot.piece = std::move(piece);
  evict();
}

void PieceCache::forget(std::list<Use>::iterator use) {
  --columns_[use->column].recent_pieces;
  bytes_ -= use->bytes;
  recent_.erase(use);
}

/// Every column keeps the pieces that threads may be in, however many columns are read together.
void PieceCache::evict() {
  for (auto use = recent_.begin(); bytes_ > most_bytes_ && use != recent_.end();) {
    ColumnState& state = columns_[use->column];
    if (state.recent_pieces <= threads_ + 1) {
      ++use;
      continue;
    }
    const auto slot = state.slots.find(use->piece);
    if (slot->second.waste == 0) {
      state.slots.erase(slot);
    } else {
      slot->second = {nullptr, std::nullopt, slot->second.waste};
    }
    forget(use++);
  }
}

std::size_t PieceCache::plan_ahead(std::size_t column, std::size_t region) {
  std::size_t scanned = 0;
  while (scanned < std::min(threads_, region) && has(column, first_pieces_[region - scanned] - 1)) {
    ++scanned;
  }
  if (scanned < 2 || has(column, first_pieces_[region])) {
    return 0;
  }
  const auto columns_in_use = static_cast<std::size_t>(std::ranges::count_if(
      columns_, [this](const ColumnState& state) { return state.recent_pieces > threads_ + 1; }));
  const std::size_t room = most_bytes_ / 2 / std::max<std::size_t>(columns_in_use, 1);
  std::size_t count = 0;
  for (std::size_t bytes = 0; count < scanned && region + count + 1 < first_pieces_.size();
       ++count) {
    bytes += source_->decoded_bytes({column, region + count});
    if (bytes > room || has(column, first_pieces_[region + count])) {
      break;
    }
  }
  if (count < 2) {
    return 0;
  }
  for (std::size_t index = 0; index < count; ++index) {
    columns_[column].ahead.push_back(region + index);
  }
  progressed_.notify_all();
  return count;
}

void PieceCache::decode_ahead(std::size_t column, Lock& lock) {
  std::deque<std::size_t>& ahead = columns_[column].ahead;
  if (ahead.empty()) {
    return;
  }
  const std::size_t region = ahead.front();
  ahead.pop_front();
  const std::size_t last = first_pieces_[region + 1] - 1;
  if (!is_busy(column, region) && !has(column, last)) {
    decode_unasked(column, last, lock);
  }
}

bool PieceCache::decode_beside(std::size_t piece, Lock& lock) {
  for (std::size_t column = 0; column < columns_.size(); ++column) {
    for (const Stream& stream : columns_[column].streams) {
      if (stream.region == regions_[piece] && !stream.is_busy && stream.next_piece <= piece &&
          has(column, stream.next_piece - 1)) {
        decode_unasked(column, stream.next_piece, lock);
        return true;
      }
    }
  }
  return false;
}

void PieceCache::decode_unasked(std::size_t column, std::size_t piece, Lock& lock) {
  try {
    decode(column, piece, Access::InOrder, lock);
  } catch (const std::exception&) { // NOLINT(bugprone-empty-catch)
    // Nobody may want these rows. Whoever does will meet the error.
  }
}

} // namespace tickgraph
