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

std::vector<Chunk> read_all(const ColumnSource& column, const RowSet& rows, Version version,
                            Executor& executor, bool parallel) {
  const auto read_into = [&](std::vector<Chunk>& chunks, const RowSet& part) {
    for_each_run(part, [&](Keys keys) { chunks.push_back(column.read(keys, version)); });
  };
  std::vector<Chunk> chunks;
  if (!parallel) {
    read_into(chunks, rows);
    return chunks;
  }
  const Segments segments(rows);
  std::vector<std::vector<Chunk>> parts(segments.size());
  executor.run(parts.size(), [&](std::size_t index) { read_into(parts[index], segments[index]); });
  for (std::vector<Chunk>& part : parts) {
    std::ranges::move(part, std::back_inserter(chunks));
  }
  return chunks;
}

} // namespace tickgraph
