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
  struct Task {
    std::span<const std::size_t> columns;
    /// Nothing for all the rows.
    std::optional<std::size_t> segment{};
    /// Of each run, each column's.
    std::vector<Chunk> values{};
  };
  const std::vector<std::size_t> whole =
      rows.empty() ? std::vector<std::size_t>() : file_columns(columns);
  std::vector<Task> tasks;
  std::vector<std::size_t> others;
  for (const std::size_t& column : whole) {
    tasks.push_back({{&column, 1}});
  }
  for (std::size_t column = 0; column < columns.size(); ++column) {
    if (std::ranges::find(whole, column) == whole.end()) {
      others.push_back(column);
    }
  }
  // Scattered keys are listed once for all columns. A range needs no list, and taking it a column
  // at a time lets the cells that a sort or join gathers stay in the cache.
  const std::size_t together = rows.is_contiguous() ? 1 : others.size();
  const Segments segments(rows);
  for (std::size_t first = 0; first < others.size(); first += together) {
    for (std::size_t segment = 0; segment < segments.size(); ++segment) {
      tasks.push_back({std::span(others).subspan(first, together), segment});
    }
  }
  executor.run(tasks.size(), [&](std::size_t index) {
    Task& task = tasks[index];
    for_each_run(task.segment ? segments[*task.segment] : rows, [&](Keys keys) {
      for (const std::size_t column : task.columns) {
        task.values.push_back(columns[column]->read(keys, version));
      }
    });
  });
  for (Task& task : tasks) {
    for (std::size_t index = 0; index < task.values.size(); ++index) {
      chunks[task.columns[index % task.columns.size()]].push_back(std::move(task.values[index]));
    }
  }
  return chunks;
}

} // namespace tickgraph
