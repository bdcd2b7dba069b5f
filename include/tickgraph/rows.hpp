#pragma once

#include <tickgraph/batch.hpp>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace tickgraph {

/// Identifies a row within its table. Never negative; a table's order is that of its keys.
using RowKey = std::int64_t;

/// Keys `first` to `last`, both included, move by `distance`. Shifts never reorder rows.
struct Shift {
  RowKey first;
  RowKey last;
  std::int64_t distance;
  bool operator==(const Shift&) const = default;
};

struct RowsData;

/// Some rows of a table, in table order. Cells are read, and views computed, only when asked for.
/// What a read returns never changes and may be kept.
class Rows {
public:
  explicit Rows(std::shared_ptr<const RowsData> data) : data_(std::move(data)) {}

  [[nodiscard]] const Schema& schema() const;
  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] bool empty() const { return size() == 0; }
  [[nodiscard]] std::vector<RowKey> keys() const;

  /// Cost: copies no cells that lie together in stored blocks.
  [[nodiscard]] Column column(std::string_view name) const;
  [[nodiscard]] Batch batch() const;
  /// The cell at a position, counted from 0. Cost: logarithmic; for many cells use `column`.
  [[nodiscard]] Value value(std::size_t position, std::string_view column) const;
  /// Up to `count` rows from position `first` on.
  [[nodiscard]] Rows slice(std::size_t first, std::size_t count) const;

private:
  std::shared_ptr<const RowsData> data_;
};

/// A whole table as of one step. It never changes, any thread may read it, and it may outlive its
/// table and the runtime.
class Snapshot : public Rows {
public:
  Snapshot(std::shared_ptr<const RowsData> data, std::int64_t step)
      : Rows(std::move(data)), step_(step) {}

  /// The number of cycles that its graph had run; 0 for a static table.
  [[nodiscard]] std::int64_t step() const { return step_; }

private:
  std::int64_t step_;
};

} // namespace tickgraph
