#pragma once

#include "storage/column_source.hpp"
#include "storage/piece_cache.hpp"
#include "storage/row_set.hpp"

namespace tickgraph {

/// A column of a file, decoded when it is read.
class LazyColumn final : public ColumnSource {
public:
  LazyColumn(std::shared_ptr<PieceCache> cache, std::size_t index)
      : ColumnSource(cache->source().schema()[index].type), cache_(std::move(cache)),
        index_(index) {}

  [[nodiscard]] const PieceCache& cache() const { return *cache_; }
  /// Among the columns of the cache's source.
  [[nodiscard]] std::size_t index() const { return index_; }

  /// As with a formula, reading it takes time and may fail.
  [[nodiscard]] bool is_computed() const override { return true; }
  [[nodiscard]] Chunk read(Keys keys, Version version) const override;
  [[nodiscard]] ColumnPtr freeze(Freezer& /*freezer*/) const override {
    return std::make_shared<LazyColumn>(cache_, index_);
  }

  /// Rows that one thread reads without waiting for another.
  struct Stretch {
    RowSet rows;
    /// About how many bytes a region of the column has, or 0 if the cache has these rows.
    std::size_t cost;
  };

  /// Cuts `rows` where regions begin.
  [[nodiscard]] std::vector<Stretch> stretches(const RowSet& rows) const;
  /// The values of a stretch. Pieces from which it only picks rows stay in the cache only if
  /// `others_follow`.
  [[nodiscard]] std::vector<Chunk> read_stretch(const RowSet& rows, bool others_follow) const;

private:
  /// `piece` is the one that was read last, if any.
  [[nodiscard]] Chunk read_in_order(Keys keys, Access access, PiecePtr& piece) const;
  [[nodiscard]] std::size_t bytes_between(RowKey first, RowKey last) const;
  [[nodiscard]] Chunk read_scattered(Keys keys) const;

  std::shared_ptr<PieceCache> cache_;
  std::size_t index_;
};

} // namespace tickgraph
