#include "operators/backlog.hpp"

#include "base/errors.hpp"

#include <algorithm>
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

RowSet shift(RowSet& rows, const Shifts& shifts) {
  const MovedRows moved = shifts.moved(rows);
  rows.remove(moved.from);
  rows.insert(moved.to);
  return moved.to;
}

/// Freezing is quicker for the graph at first, but makes its next writes copy whole blocks.
constexpr std::size_t most_copied_in_graph = 1 << 17;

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

Batch copy_rows(const TableData& table, const RowSet& rows) {
  Chunks chunks;
  append_copies(chunks, table, rows, Version::Current);
  return batch_of(table.schema, std::move(chunks));
}

class Coalescer final : public Backlog {
public:
  explicit Coalescer(TablePtr table)
      : table_(std::move(table)), kept_old_(table_->rows()), kept_(kept_old_) {}

  void add(const Delta& delta) override;
  Coalesced take() override;

private:
  [[nodiscard]] RowSet old_keys_of(const RowSet& rows) const;
  void save(const RowSet& rows);

  TablePtr table_;
  /// The receiver's rows that are left, by its keys and by today's. They pair up by rank.
  RowSet kept_old_;
  RowSet kept_;
  /// Those of `kept_` that a shift has touched.
  RowSet moved_;
  Coalesced pending_;
};

RowSet Coalescer::old_keys_of(const RowSet& rows) const {
  const RowSet moved = rows.intersect(moved_);
  RowSetBuilder old_keys;
  for (const RowKey key : moved.keys()) {
    old_keys.add(kept_old_.at(kept_.rank(key)));
  }
  return rows.minus(moved).unite(old_keys.finish());
}

void Coalescer::save(const RowSet& rows) {
  Coalesced::Saved& saved = pending_.previous;
  const Array<RowKey> old_keys = old_keys_of(rows).keys();
  saved.keys.insert(saved.keys.end(), old_keys.begin(), old_keys.end());
  append_copies(saved.columns, *table_, rows, Version::Previous);
}

void Coalescer::add(const Delta& delta) {
  Delta& all = pending_.delta;
  const RowSet gone = delta.removed.minus(all.added);
  const RowSet changed = delta.shifts.undo(delta.modified).minus(all.added);
  // A row's values are the receiver's until its first change.
  save(gone.minus(all.modified));
  save(changed.minus(all.modified));

  const RowSet gone_old = old_keys_of(gone);
  all.removed.insert(gone_old);
  kept_old_.remove(gone_old);
  all.added.remove(delta.removed);
  all.modified.insert(changed);
  for (RowSet* rows : {&kept_, &moved_, &all.modified}) {
    rows->remove(gone);
  }
  if (!delta.shifts.empty()) {
    for (RowSet* rows : {&moved_, &all.modified, &all.added}) {
      shift(*rows, delta.shifts);
    }
    moved_.insert(shift(kept_, delta.shifts));
  }
  all.added.insert(delta.added);
  for (std::size_t column = 0; !changed.empty() && column < table_->columns.size(); ++column) {
    if (delta.modified_columns.has(column)) {
      all.modified_columns.add(column);
    }
  }
}

Coalesced Coalescer::take() {
  Delta& all = pending_.delta;
  const Array<RowKey> old_keys = old_keys_of(moved_).keys();
  const Array<RowKey> new_keys = moved_.keys();
  for (std::size_t index = 0; index < old_keys.size(); ++index) {
    all.shifts.add({old_keys[index], old_keys[index], new_keys[index] - old_keys[index]});
  }
  if (all.modified.empty()) {
    all.modified_columns = {};
  }
  const bool computes = std::ranges::any_of(table_->columns, &ColumnSource::is_computed);
  if (all.added.size() + all.modified.size() > (computes ? 0 : most_copied_in_graph)) {
    pending_.frozen = freeze(*table_);
  } else {
    pending_.added = copy_rows(*table_, all.added);
    pending_.modified = copy_rows(*table_, all.modified);
  }
  kept_ = kept_old_ = table_->rows();
  moved_ = {};
  return std::exchange(pending_, {});
}

class BlinkBacklog final : public Backlog {
public:
  BlinkBacklog(TablePtr table, std::int64_t most_rows)
      : table_(std::move(table)), most_rows_(most_rows), shown_(table_->rows()) {
    append_copies(shown_values_, *table_, shown_, Version::Current);
  }

  void add(const Delta& delta) override {
    waiting_ += delta.added.size();
    if (std::cmp_greater(waiting_, most_rows_)) {
      fail(ErrorKind::OutOfMemory,
           "{} blink rows wait for it, more than its max_blink_backlog of {}", waiting_,
           most_rows_);
    }
    append_copies(waiting_values_, *table_, delta.added, Version::Current);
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

void Coalesced::thaw() {
  if (const TablePtr table = std::move(frozen)) {
    added = copy_rows(*table, delta.added);
    modified = copy_rows(*table, delta.modified);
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
