#include "storage/segments.hpp"

#include <algorithm>
#include <iterator>

namespace tickgraph {

Segments::Segments(const RowSet& rows, std::size_t segment_rows)
    : rows_(rows), segment_rows_(std::clamp<std::size_t>(rows.size(), 1, segment_rows)) {
  if (rows.size() > segment_rows && segment_rows % block_rows == 0 && rows.is_contiguous()) {
    lead_ = static_cast<std::size_t>(rows.first()) % block_rows;
  }
}

RowSet Segments::operator[](std::size_t index) const {
  return index == 0 ? rows_.slice(0, segment_rows_ - lead_)
                    : rows_.slice(index * segment_rows_ - lead_, segment_rows_);
}

std::vector<std::vector<Chunk>> read_all(std::span<const ColumnPtr> columns, const RowSet& rows,
                                         Version version, Executor& executor, bool parallel) {
  std::vector<std::vector<Chunk>> chunks(columns.size());
  if (!parallel) {
    for_each_run(rows, [&](Keys keys) {
      for (std::size_t column = 0; column < columns.size(); ++column) {
        chunks[column].push_back(columns[column]->read(keys, version));
      }
    });
    return chunks;
  }
  const Segments segments(rows);
  std::vector<std::vector<std::vector<Chunk>>> parts(segments.size());
  executor.run(parts.size(), [&](std::size_t index) {
    parts[index] = read_all(columns, segments[index], version, executor, false);
  });
  for (auto& part : parts) {
    for (std::size_t column = 0; column < columns.size(); ++column) {
      std::ranges::move(part[column], std::back_inserter(chunks[column]));
    }
  }
  return chunks;
}

} // namespace tickgraph
