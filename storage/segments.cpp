#include "storage/segments.hpp"

#include "storage/lazy_column.hpp"

#include <algorithm>
#include <iterator>
#include <optional>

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
  struct Task {
    std::size_t column;
    /// Nothing for all the rows.
    std::optional<std::size_t> segment{};
    std::vector<Chunk> values{};
  };
  const Segments segments(rows);
  std::vector<Task> tasks(whole.size());
  std::ranges::transform(whole, tasks.begin(), [](std::size_t column) { return Task{column}; });
  for (std::size_t segment = 0; segment < segments.size(); ++segment) {
    for (std::size_t column = 0; column < columns.size(); ++column) {
      if (std::ranges::find(whole, column) == whole.end()) {
        tasks.push_back({column, segment});
      }
    }
  }
  executor.run(tasks.size(), [&](std::size_t index) {
    Task& task = tasks[index];
    for_each_run(task.segment ? segments[*task.segment] : rows, [&](Keys keys) {
      task.values.push_back(columns[task.column]->read(keys, version));
    });
  });
  for (Task& task : tasks) {
    std::ranges::move(task.values, std::back_inserter(chunks[task.column]));
  }
  return chunks;
}

} // namespace tickgraph
