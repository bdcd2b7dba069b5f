#pragma once

#include "storage/column_source.hpp"
#include "storage/piece_cache.hpp"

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

private:
  [[nodiscard]] Chunk read_in_order(Keys keys, Access access) const;
  [[nodiscard]] std::size_t bytes_between(RowKey first, RowKey last) const;
  [[nodiscard]] Chunk read_scattered(Keys keys) const;

  std::shared_ptr<PieceCache> cache_;
  std::size_t index_;
};

} // namespace tickgraph
