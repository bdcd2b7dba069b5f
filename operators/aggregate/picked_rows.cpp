#include "operators/aggregate/picked_rows.hpp"

#include "storage/lazy_column.hpp"
#include "storage/sorting.hpp"
#include "storage/vectors.hpp"

namespace tickgraph {
namespace {

/// Each row's own key.
class KeyColumn final : public ColumnSource {
public:
  KeyColumn() : ColumnSource(Type::Long) {}

  [[nodiscard]] Chunk read(Keys keys, Version /*version*/) const override {
    Chunk chunk(Type::Long, keys.size());
    const auto cells = chunk.mutable_cells<RowKey>();
    for (std::size_t row = 0; row < keys.size(); ++row) {
      cells[row] = keys[row];
    }
    return chunk;
  }
  [[nodiscard]] ColumnPtr freeze(Freezer& /*freezer*/) const override {
    return std::make_shared<KeyColumn>();
  }
};

class CopiedOnce final : public ColumnSource, public std::enable_shared_from_this<CopiedOnce> {
public:
  CopiedOnce(std::shared_ptr<const LazyColumn> source, std::shared_ptr<PickedRows> picked,
             std::shared_ptr<const Recyclers> recyclers)
      : ColumnSource(source->type()), source_(std::move(source)), picked_(std::move(picked)),
        recyclers_(std::move(recyclers)) {}

  [[nodiscard]] bool is_computed() const override { return true; }

  [[nodiscard]] Chunk read(Keys keys, Version version) const override {
    copy();
    if (!cells_) {
      return source_->read(keys, version);
    }
    Array<RowKey> ranks(keys.size());
    for (std::size_t row = 0; row < keys.size(); ++row) {
      ranks[row] = static_cast<RowKey>(rows_.rank(keys[row]));
    }
    return cells_->read(Keys(ranks), Version::Current);
  }

  [[nodiscard]] ColumnPtr freeze(Freezer& /*freezer*/) const override { return shared_from_this(); }

private:
  void copy() const {
    const std::scoped_lock lock(mutex_);
    if (is_settled_) {
      return;
    }
    // A copy of much of the file would save little, and a reader in order needs none.
    if (const std::optional<RowSet> rows = picked_->rows(source_->cache().rows() / 4)) {
      auto cells = std::make_unique<ArrayColumn>(type(), Layout::Dense, recyclers_);
      RowKey next = 0;
      for_each_run(*rows, [&](Keys keys) {
        cells->write(Keys::range(next, keys.size()), source_->read(keys, Version::Current),
                     Cells::Unused);
        next += static_cast<RowKey>(keys.size());
      });
      rows_ = *rows;
      cells_ = std::move(cells);
    }
    is_settled_ = true;
  }

  std::shared_ptr<const LazyColumn> source_;
  std::shared_ptr<PickedRows> picked_;
  std::shared_ptr<const Recyclers> recyclers_;

  mutable std::mutex mutex_;
  mutable bool is_settled_ = false;
  mutable RowSet rows_;
  /// By rank in `rows_`. Null if it reads through.
  mutable std::unique_ptr<ArrayColumn> cells_;
};

/// The whole vectors of `groups`, whose sizes it adds to `total`.
std::vector<Vectors::Range> whole(const Vectors& vectors, std::size_t groups, std::size_t& total) {
  std::vector<Vectors::Range> ranges(groups);
  for (std::size_t row = 0; row < groups; ++row) {
    ranges[row] = {row, 0, vectors.size(row)};
    total += ranges[row].count;
  }
  return ranges;
}

} // namespace

PickedRows::PickedRows(const Aggregator& aggregator, const ColumnPtr& results)
    : keys_(aggregator.picked_from(std::make_shared<KeyColumn>(), results)) {}

std::optional<RowSet> PickedRows::rows(std::size_t most) {
  const std::scoped_lock lock(mutex_);
  if (rows_) {
    return rows_;
  }
  Array<RowKey> found;
  std::size_t total = 0;
  for (KeyRuns runs(groups_->current); runs.next();) {
    const Keys groups = runs.keys();
    Chunk keys;
    if (keys_->type().is_vector()) {
      const Vectors vectors(*keys_, groups, Version::Current);
      const auto ranges = whole(vectors, groups.size(), total);
      keys = total <= most ? vectors.elements(ranges) : Chunk();
    } else {
      keys = keys_->read(groups, Version::Current);
      total += keys.size();
    }
    if (total > most) {
      return std::nullopt;
    }
    for (std::size_t row = 0; row < keys.size(); ++row) {
      if (!keys.is_null(row)) {
        found.push_back(keys.cells<RowKey>()[row]);
      }
    }
  }
  rows_ = row_set_of_unsorted(found);
  return rows_;
}

ColumnPtr copied_once(const ColumnPtr& source, std::shared_ptr<PickedRows> picked,
                      std::shared_ptr<const Recyclers> recyclers) {
  auto lazy = std::dynamic_pointer_cast<const LazyColumn>(source);
  if (!lazy) {
    return source;
  }
  return std::make_shared<CopiedOnce>(std::move(lazy), std::move(picked), std::move(recyclers));
}

} // namespace tickgraph
