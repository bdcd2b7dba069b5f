#include "operators/backlog.hpp"

#include "base/errors.hpp"
#include "operators/history/delta_merger.hpp"

#include <algorithm>
#include <deque>
#include <mutex>
#include <numeric>

namespace tickgraph {
namespace {

/// A view of part of a block would make the table's next write copy all of it.
Chunk copy_of(const ColumnSource& column, Keys keys, Version version) {
  if (!keys.is_range() || keys.size() == block_rows) {
    return column.read(keys, version);
  }
  Array<RowKey> list(keys.size());
  std::iota(list.begin(), list.end(), keys[0]);
  return column.read(Keys(list), version);
}

/// Freezing is quicker for the graph at first, but makes its next writes copy whole blocks.
constexpr std::size_t most_copied_in_graph = 1 << 19;
/// Past this many logged rows, the graph merges them itself, which bounds their memory.
constexpr std::size_t most_logged_rows = 1 << 20;
/// The fixed cost of an entry in the log, as a number of rows.
constexpr std::size_t entry_rows = 32;

using Chunks = std::vector<std::vector<Chunk>>;

void append_copies(Chunks& columns, const TableData& table, const RowSet& rows, Version version) {
  columns.resize(table.columns.size());
  for_each_run(rows, [&](Keys keys) {
    for (std::size_t column = 0; column < columns.size(); ++column) {
      columns[column].push_back(copy_of(*table.columns[column], keys, version));
    }
  });
}

Batch batch_of(const Schema& schema, Chunks chunks) {
  chunks.resize(schema.size());
  std::vector<Column> columns;
  for (const Field& field : schema) {
    columns.emplace_back(field.name, field.type, chunks[columns.size()]);
  }
  return Batch(std::move(columns));
}

/// A cycle only logs its delta and previous values. Merging them is left to the receiver's thread.
class Coalescer final : public Backlog {
public:
  explicit Coalescer(TablePtr table)
      : table_(std::move(table)), merger_(table_->rows(), table_->columns.size()) {}

  void add(const DeltaPtr& delta) override;
  void prepare() override;
  Coalesced take() override;

private:
  struct Logged {
    DeltaPtr delta;
    /// The removed and modified rows, by the keys that they had before it.
    RowSet changed;
    Chunks previous;

    [[nodiscard]] std::size_t weight() const {
      return changed.size() + delta->shifts.ranges().size() + entry_rows;
    }
  };

  // These need `merging_`.
  bool merge_oldest();
  void save(const RowSet& rows, const Logged& logged);

  std::mutex logging_;
  std::deque<Logged> log_;
  std::atomic<std::size_t> logged_rows_ = 0;

  std::mutex merging_;
  TablePtr table_;
  DeltaMerger merger_;
  Coalesced pending_;
};

void Coalescer::save(const RowSet& rows, const Logged& logged) {
  if (rows.empty()) {
    return;
  }
  Coalesced::Saved& saved = pending_.previous;
  const Array<RowKey> old_keys = merger_.old_keys_of(rows).keys();
  saved.keys.insert(saved.keys.end(), old_keys.begin(), old_keys.end());
  std::vector<std::uint32_t> positions;
  for (const RowKey key : rows.keys()) {
    positions.push_back(static_cast<std::uint32_t>(logged.changed.rank(key)));
  }
  saved.columns.resize(logged.previous.size());
  for (std::size_t column = 0; column < saved.columns.size(); ++column) {
    saved.columns[column].push_back(
        Chunk::concat(table_->schema[column].type, logged.previous[column]).take(positions));
  }
}

void Coalescer::add(const DeltaPtr& delta) {
  Logged logged{delta, changed_rows(*delta), {}};
  append_copies(logged.previous, *table_, logged.changed, Version::Previous);
  const std::size_t weight = logged.weight();
  {
    const std::scoped_lock lock(logging_);
    log_.push_back(std::move(logged));
    logged_rows_ += weight;
  }
  if (const std::unique_lock lock(merging_, std::try_to_lock); lock) {
    // At most twice what it has just logged, so that no cycle pays for many.
    const std::size_t enough =
        std::max(most_logged_rows, logged_rows_ - std::min(logged_rows_.load(), 2 * weight));
    while (logged_rows_ > enough && merge_oldest()) {
    }
  }
}

void Coalescer::prepare() {
  const std::scoped_lock lock(merging_);
  // A graph may log faster than this merges.
  for (std::size_t most = 2 * logged_rows_ / entry_rows; most > 0 && merge_oldest(); --most) {
  }
}

bool Coalescer::merge_oldest() {
  std::unique_lock lock(logging_);
  if (log_.empty()) {
    return false;
  }
  const Logged oldest = std::move(log_.front());
  log_.pop_front();
  logged_rows_ -= oldest.weight();
  lock.unlock();
  save(merger_.unchanged(oldest.changed), oldest);
  merger_.add(*oldest.delta, oldest.changed);
  return true;
}

Coalesced Coalescer::take() {
  const std::scoped_lock lock(merging_);
  while (merge_oldest()) {
  }
  const Delta& all = pending_.delta = merger_.take();
  const bool computes = std::ranges::any_of(table_->columns, &ColumnSource::is_computed);
  if (all.added.size() + all.modified.size() > (computes ? 0 : most_copied_in_graph)) {
    pending_.frozen = freeze(*table_);
  } else {
    pending_.added = batch_of_rows(*table_, all.added);
    pending_.modified = batch_of_rows(*table_, all.modified);
  }
  return std::exchange(pending_, {});
}

class BlinkBacklog final : public Backlog {
public:
  BlinkBacklog(TablePtr table, std::int64_t most_rows)
      : table_(std::move(table)), most_rows_(most_rows), shown_(table_->rows()) {
    append_copies(shown_values_, *table_, shown_, Version::Current);
  }

  void add(const DeltaPtr& delta) override {
    waiting_ += delta->added.size();
    if (std::cmp_greater(waiting_, most_rows_)) {
      fail(ErrorKind::OutOfMemory,
           "{} blink rows wait for it, more than its max_blink_backlog of {}", waiting_,
           most_rows_);
    }
    append_copies(waiting_values_, *table_, delta->added, Version::Current);
  }

  Coalesced take() override {
    const RowSet arrived = RowSet::range(0, std::exchange(waiting_, 0));
    Coalesced all{{.removed = shown_, .added = arrived},
                  batch_of(table_->schema, waiting_values_),
                  {},
                  nullptr,
                  {shown_.keys(), std::move(shown_values_)}};
    shown_ = arrived;
    shown_values_ = std::exchange(waiting_values_, {});
    return all;
  }

private:
  TablePtr table_;
  std::int64_t most_rows_;
  RowSet shown_;
  Chunks shown_values_;
  std::size_t waiting_ = 0;
  Chunks waiting_values_;
};

} // namespace

Batch batch_of_rows(const TableData& table, const RowSet& rows) {
  Chunks chunks;
  append_copies(chunks, table, rows, Version::Current);
  return batch_of(table.schema, std::move(chunks));
}

void Coalesced::thaw() {
  if (const TablePtr table = std::move(frozen)) {
    added = batch_of_rows(*table, delta.added);
    modified = batch_of_rows(*table, delta.modified);
  }
}

Batch Coalesced::Saved::of(const RowSet& rows, const Schema& schema) const {
  std::vector<std::uint32_t> order;
  for (std::uint32_t index = 0; index < keys.size(); ++index) {
    if (rows.has_any(keys[index], keys[index])) {
      order.push_back(index);
    }
  }
  std::ranges::sort(order, {}, [this](std::uint32_t index) { return keys[index]; });
  Chunks sorted(schema.size());
  for (std::size_t column = 0; column < sorted.size() && !order.empty(); ++column) {
    sorted[column].push_back(Chunk::concat(schema[column].type, columns[column]).take(order));
  }
  return batch_of(schema, std::move(sorted));
}

std::unique_ptr<Backlog> make_coalescer(TablePtr table) {
  return std::make_unique<Coalescer>(std::move(table));
}

std::unique_ptr<Backlog> make_blink_backlog(TablePtr table, std::int64_t most_rows) {
  return std::make_unique<BlinkBacklog>(std::move(table), most_rows);
}

} // namespace tickgraph
