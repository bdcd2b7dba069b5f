#include "storage/segments.hpp"

#include "storage/lazy_column.hpp"

#include <algorithm>
#include <iterator>
#include <numeric>
#include <optional>

namespace tickgraph {
namespace {

/// Some rows of some columns, for one thread to read.
struct Task {
  std::span<const std::size_t> columns;
  std::size_t segment = 0;
  /// In place of a segment, for a file's column: threads that shared one of its regions would wait
  /// for each other's pages.
  std::optional<LazyColumn::Stretch> stretch{};
  /// Of each run, each column's.
  std::vector<Chunk> values{};
};

/// Cached rows come first, before decoding others evicts them, and then the costliest.
std::vector<Task*> in_turn(std::vector<Task>& tasks, std::size_t stretches) {
  std::vector<Task*> turns(tasks.size());
  std::iota(turns.begin(), turns.end(), tasks.data());
  std::ranges::stable_sort(std::span(turns).first(stretches), {}, [](const Task* task) {
    const std::size_t cost = task->stretch ? task->stretch->cost : 0;
    return std::pair(cost > 0, ~cost);
  });
  return turns;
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
  std::vector<std::size_t> files;
  std::vector<std::size_t> others;
  for (std::size_t column = 0; column < columns.size(); ++column) {
    const bool is_lazy = dynamic_cast<const LazyColumn*>(columns[column].get()) != nullptr;
    (is_lazy ? files : others).push_back(column);
  }
  const auto lazy = [&](std::size_t column) -> const LazyColumn& {
    return dynamic_cast<const LazyColumn&>(*columns[column]);
  };
  std::vector<Task> tasks;
  tasks.reserve(columns.size());
  for (const std::size_t& column : files) {
    for (LazyColumn::Stretch& stretch : lazy(column).stretches(rows)) {
      tasks.push_back({.columns = {&column, 1}, .stretch = std::move(stretch)});
    }
  }
  const std::size_t stretches = tasks.size();
  // Scattered keys are listed once for all columns. A range needs no list, and taking it a column
  // at a time lets the cells that a sort or join gathers stay in the cache.
  const std::size_t together = rows.is_contiguous() ? 1 : others.size();
  const Segments segments(rows);
  for (std::size_t first = 0; first < others.size(); first += together) {
    for (std::size_t segment = 0; segment < segments.size(); ++segment) {
      tasks.push_back({std::span(others).subspan(first, together), segment});
    }
  }
  const std::vector<Task*> turns = in_turn(tasks, stretches);
  executor.run(turns.size(), [&](std::size_t index) {
    Task& task = *turns[index];
    if (task.stretch) {
      task.values = lazy(task.columns[0]).read_stretch(task.stretch->rows, !others.empty());
      return;
    }
    for_each_run(segments[task.segment], [&](Keys keys) {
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
