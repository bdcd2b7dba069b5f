#pragma once

#include "base/executor.hpp"
#include "storage/keys.hpp"
#include "storage/region_source.hpp"

#include <array>
#include <condition_variable>
#include <deque>
#include <list>
#include <mutex>
#include <unordered_map>

namespace tickgraph {

/// Decoded rows of one column and one region, up to a multiple of `piece_rows`.
struct Piece {
  RowKey first;
  /// Cut at multiples of `block_rows`. They have one dictionary.
  std::vector<Chunk> blocks;
  /// Where the cells of each block begin.
  std::array<const void*, piece_rows / block_rows> cells{};
  bool has_nulls = false;
};

using PiecePtr = std::shared_ptr<const Piece>;

/// In what order a reader goes through a column.
enum class Access : std::uint8_t {
  InOrder,
  /// In order for now, but through a redirection that may lead it back.
  Redirected,
  Scattered,
  /// Scattered, and one of many such reads of rows that would fit in the cache.
  Shuffled,
  /// In order, by a reader that holds each piece while it needs it, and will not come back.
  Passing,
};

/// Decodes the pieces of a source as they are asked for, and keeps the most recently used. The rows
/// have the keys from 0 on. Threads: any.
class PieceCache {
public:
  PieceCache(RegionSourcePtr source, std::size_t most_bytes, std::shared_ptr<Executor> executor,
             std::size_t threads);

  [[nodiscard]] const RegionSource& source() const { return *source_; }
  [[nodiscard]] std::size_t most_bytes() const { return most_bytes_; }
  [[nodiscard]] std::size_t rows() const { return static_cast<std::size_t>(starts_.back()); }

  [[nodiscard]] std::size_t piece_of(RowKey key) const;
  /// The number of pieces gives the end of the last.
  [[nodiscard]] RowKey piece_start(std::size_t piece) const { return starts_[piece]; }
  [[nodiscard]] std::size_t region_of(RowKey key) const { return regions_[piece_of(key)]; }
  [[nodiscard]] RowKey region_start(std::size_t region) const {
    return starts_[first_pieces_[region]];
  }

  PiecePtr get(std::size_t column, std::size_t piece, Access access);
  /// Whether `get` would now find it decoded.
  [[nodiscard]] bool is_ready(std::size_t column, std::size_t piece);

private:
  using Lock = std::unique_lock<std::mutex>;

  struct Use {
    std::size_t column;
    std::size_t piece;
    std::size_t bytes;
  };
  struct Slot {
    PiecePtr piece;
    /// Its place in `recent_`, unless it is kept for good.
    std::optional<std::list<Use>::iterator> use;
    /// Rises each time that it is decoded for a reader that is not in order.
    int waste = 0;
  };
  /// A region of which some pieces have been decoded.
  struct Stream {
    std::size_t region;
    std::size_t next_piece;
    std::unique_ptr<ColumnDecoder> decoder{};
    bool is_busy = false;
    /// Whether it has had to start again, so that even a passing reader leaves its pieces.
    bool is_shared = false;
  };
  struct ColumnState {
    std::unordered_map<std::size_t, Slot> slots;
    std::size_t recent_pieces = 0;
    /// The most recently used is last.
    std::list<Stream> streams;
    /// Regions for any thread to decode, because a scan is about to reach them.
    std::deque<std::size_t> ahead;
  };

  [[nodiscard]] bool has(std::size_t column, std::size_t piece) const;
  [[nodiscard]] bool is_busy(std::size_t column, std::size_t region) const;
  /// Decodes its region up to and including `piece`, without the lock.
  PiecePtr decode(std::size_t column, std::size_t piece, Access access, Lock& lock);
  void keep(const Use& use, PiecePtr piece, Access access);
  void forget(std::list<Use>::iterator use);
  void evict();
  /// Queues `region` and those after it, if the ones before it show a scan. Returns how many.
  std::size_t plan_ahead(std::size_t column, std::size_t region);
  void decode_ahead(std::size_t column, Lock& lock);
  /// Takes another column one piece nearer to `piece`, if one is being read in its region.
  bool decode_beside(std::size_t piece, Lock& lock);
  void decode_unasked(std::size_t column, std::size_t piece, Lock& lock);

  RegionSourcePtr source_;
  std::size_t most_bytes_;
  std::shared_ptr<Executor> executor_;
  std::size_t threads_;

  std::vector<RowKey> starts_;
  std::vector<std::size_t> regions_;
  std::vector<std::size_t> first_pieces_;
  /// The piece that starts at each multiple of `piece_rows`.
  std::vector<std::size_t> aligned_pieces_;

  std::mutex mutex_;
  std::condition_variable progressed_;
  std::vector<ColumnState> columns_;
  /// The most recently used is last.
  std::list<Use> recent_;
  std::size_t bytes_ = 0;
};

} // namespace tickgraph
