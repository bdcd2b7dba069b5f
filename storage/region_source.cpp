#include "storage/region_source.hpp"

#include <algorithm>

namespace tickgraph {

std::vector<std::size_t> block_sizes(std::size_t first, std::size_t end) {
  std::vector<std::size_t> sizes;
  for (; first < end; first += sizes.back()) {
    sizes.push_back(std::min(end - first, block_rows - first % block_rows));
  }
  return sizes;
}

std::optional<Batch> RegionReader::next() {
  if (row_ == region_end_) {
    decoders_.clear();
    if (next_region_ == source_->region_sizes().size()) {
      return std::nullopt;
    }
    for (std::size_t column = 0; column < schema().size(); ++column) {
      decoders_.push_back(source_->open({column, next_region_}));
    }
    region_end_ += source_->region_sizes()[next_region_++];
  }
  const std::size_t end = std::min(region_end_, (row_ / piece_rows + 1) * piece_rows);
  const std::vector<std::size_t> sizes = block_sizes(row_, end);
  std::vector<Column> columns;
  columns.reserve(decoders_.size());
  for (const Field& field : schema()) {
    columns.emplace_back(field.name, field.type, decoders_[columns.size()]->read(sizes).blocks);
  }
  row_ = end;
  return Batch(std::move(columns));
}

} // namespace tickgraph
