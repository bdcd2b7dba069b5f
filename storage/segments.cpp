#include "storage/segments.hpp"

#include "storage/lazy_column.hpp"

#include <algorithm>
#include <iterator>

namespace tickgraph {
namespace {

/// The columns of files, the costliest first. Threads that shared one would wait for each other's
/// pages, so each takes a column of its own.
std::vector<std::size_t> file_columns(std::span<const ColumnPtr> columns) {
  std::multimap<std::size_t, std::size_t, std::greater<>> by_cost;
  for (std::size_t index = 0; index < columns.size(); ++index) {
    if (const auto* lazy = dynamic_cast<const LazyColumn*>(columns[index].get())) {
      by_cost.emplace(lazy->cache().source().decoded_bytes({lazy->index(), 0}), index);
    }
  }
  std::vector<std::size_t> indexes(by_cost.size());
  std::ranges::transform(by_cost, indexes.begin(), [](const auto& entry) { return entry.second; });
  return indexes;
}

} // namespace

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
  const std::vector<std::size_t> whole =
      rows.empty() ? std::vector<std::size_t>() : file_columns(columns);
  std::vector<std::size_t> cut;
  std::vector<ColumnPtr> cut_columns;
  for (std::size_t index = 0; index < columns.size(); ++index) {
    if (std::ranges::find(whole, index) == whole.end()) {
      cut.push_back(index);
      cut_columns.push_back(columns[index]);
    }
  }
  const Segments segments(rows);
  std::vector<std::vector<std::vector<Chunk>>> parts(cut.empty() ? 0 : segments.size());
  executor.run(whole.size() + parts.size(), [&](std::size_t task) {
    if (task < whole.size()) {
      chunks[whole[task]] =
          std::move(read_all(columns.subspan(whole[task], 1), rows, version, executor, false)[0]);
    } else {
      const std::size_t index = task - whole.size();
      parts[index] = read_all(cut_columns, segments[index], version, executor, false);
    }
  });
  for (auto& part : parts) {
    for (std::size_t index = 0; index < cut.size(); ++index) {
      std::ranges::move(part[index], std::back_inserter(chunks[cut[index]]));
    }
  }
  return chunks;
}

} // namespace tickgraph
