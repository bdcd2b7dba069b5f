#include "base/errors.hpp"
#include "operators/keys/delta_splitter.hpp"
#include "operators/partition/constituent_column.hpp"
#include "operators/partition/partitions.hpp"

namespace tickgraph {
namespace {

using Id = KeyTable::Id;

/// The ranges of `all` that move any of `rows`, which ascend.
Shifts shifts_of(const Shifts& all, std::span<const RowKey> rows) {
  Shifts shifts;
  const auto ranges = all.ranges();
  auto range = ranges.begin();
  for (auto row = rows.begin(); row != rows.end();
       row = std::upper_bound(row, rows.end(), range->last)) {
    range = std::ranges::lower_bound(range, ranges.end(), *row, {}, &Shift::last);
    shifts.add(*range);
  }
  return shifts;
}

class PartitionBy final : public Operator {
public:
  PartitionBy(const EnvironmentPtr& environment, const TablePtr& source,
              const std::vector<std::size_t>& key_columns, bool drop_keys)
      : Operator(environment), source_(source), key_columns_(key_columns),
        ids_(source->schema.fields_at(key_columns)), splitter_(source, key_columns, ids_) {
    keys_->can_leave = source->growth == Growth::Any;
    TableData whole{{}, {}, source->tracked, source->growth, source->has_dense_keys};
    for (std::size_t column = 0; column < source->columns.size(); ++column) {
      if (!drop_keys || std::ranges::find(key_columns, column) == key_columns.end()) {
        shown_.push_back(column);
        whole.columns.push_back(source->columns[column]);
      }
    }
    whole.schema = source->schema.fields_at(shown_);
    partitions_->keys = keys_;
    partitions_->whole = std::make_shared<TableData>(std::move(whole));
    partitions_->model = constituent_of(std::make_shared<TrackedRows>());
    partitions_->is_shared.assign(shown_.size(), true);

    std::vector<Field> fields = source->schema.fields_at(key_columns);
    fields.push_back({constituent_column, Type::Long});
    const Schema schema = std::move(fields);
    // Otherwise its keys are in the order in which they came.
    limit_reuse(source->growth <= Growth::AppendOnly ? Reuse::Always : Reuse::WhileUnchanged);
    define({schema, add_columns(schema, !keys_->can_leave), partitions_,
            source->is_ticking() ? Growth::Any : Growth::Static, !keys_->can_leave});
  }

  [[nodiscard]] bool needs_end_cycle() const override { return true; }

  void end_cycle() override {
    partitions_->end_cycle(keys_->left);
    for (const Id id : keys_->left) {
      keys_->by_id[id] = {};
      rows_[id] = nullptr;
    }
    keys_->left.clear();
    keys_->arrived.clear();
    // Only now what may run out of memory, since descendants trust those lists in any cycle.
    Operator::end_cycle();
    ids_.sweep(keys_->by_row.size(), [this](Id id) { return rows_[id] != nullptr; });
  }

private:
  Delta step(const Step& step) override {
    const Delta& in = *step.parents[0];
    const std::span<const GroupDelta> groups = splitter_.split(in);
    rows_.resize(ids_.id_bound());
    keys_->by_id.resize(rows_.size());
    partitions_->by_id.resize(rows_.size());
    partitions_->whole_delta = shown_part_of(step.parents[0]);

    std::vector<Fate> fates(groups.size());
    for_each_key(executor(), groups.size(),
                 is_large(groups.size(), in.added.size() + in.removed.size()),
                 [&](std::size_t index) { fates[index] = follow(groups[index]); });

    Array<RowKey> first_rows;
    for (std::size_t index = 0; index < groups.size(); ++index) {
      const Id id = groups[index].group;
      if (fates[index] == Fate::Changed) {
        partitions_->changed.push_back(id);
      } else if (fates[index] == Fate::Arrived) {
        keys_->arrived.push_back(id);
        first_rows.push_back(groups[index].added[0]);
      } else if (fates[index] == Fate::Left) {
        keys_->left.push_back(id);
        keys_->by_row.erase(keys_->by_id[id].row);
        keys_->by_name.erase(keys_->by_id[id].name);
      }
    }
    keys_->sort_by_row(partitions_->changed);
    keys_->sort_by_row(keys_->left);
    add_keys(first_rows);
    return partitions_->publish(keys_->left, keys_->arrived);
  }

  enum class Fate : std::uint8_t { Unchanged, Changed, Arrived, Left };

  Fate follow(const GroupDelta& group) {
    std::shared_ptr<TrackedRows>& rows = rows_[group.group];
    Partitions::Constituent& constituent = partitions_->by_id[group.group];
    if (!rows) {
      rows = std::make_shared<TrackedRows>(TrackedRows{RowSet::of(group.added), {}});
      constituent.table = constituent_of(rows);
      return Fate::Arrived;
    }
    if (group.added.empty() && group.removed.size() == rows->current.size()) {
      return Fate::Left;
    }
    const Delta& whole = *partitions_->whole_delta;
    auto delta = std::make_shared<Delta>();
    delta->removed = RowSet::of(group.removed);
    delta->shifts = shifts_of(whole.shifts, group.moved_from);
    delta->added = RowSet::of(group.added);
    if (!group.modified.empty() && !whole.modified_columns.empty()) {
      delta->modified = RowSet::of(group.modified);
      delta->modified_columns = whole.modified_columns;
    }
    if (delta->empty()) {
      return Fate::Unchanged;
    }
    delta->apply_to(rows->current);
    constituent.delta = std::move(delta);
    return Fate::Changed;
  }

  /// Gives the keys that arrived their rows and names, from the first row that each has.
  void add_keys(std::span<const RowKey> first_rows) {
    for_each_part(Keys::ascending(first_rows), [&](Keys from, std::size_t offset) {
      const Keys to = Keys::range(next_row_, from.size());
      std::vector<Chunk> values(key_columns_.size());
      for (std::size_t index = 0; index < values.size(); ++index) {
        values[index] = source_->columns[key_columns_[index]]->read(from, Version::Current);
        stored()[index]->write(to, values[index], Cells::Unused);
      }
      Chunk numbers(Type::Long, from.size());
      Row key(values.size());
      for (std::size_t row = 0; row < from.size(); ++row, ++next_row_) {
        std::ranges::transform(values, key.begin(), [&](const Chunk& c) { return c.value(row); });
        const Id id = keys_->arrived[offset + row];
        keys_->by_id[id] = {next_row_, key_name(key)};
        keys_->by_row.emplace_hint(keys_->by_row.end(), next_row_, id);
        keys_->by_name.emplace(keys_->by_id[id].name, id);
        numbers.mutable_cells<RowKey>()[row] = next_row_;
      }
      stored().back()->write(to, numbers, Cells::Unused);
    });
  }

  /// The source's delta in terms of the columns that constituents have.
  [[nodiscard]] DeltaPtr shown_part_of(const DeltaPtr& in) const {
    if (in->modified.empty() || shown_.size() == source_->columns.size()) {
      return in;
    }
    Delta out{in->removed, in->shifts, in->added, in->modified};
    for (std::size_t column = 0; column < shown_.size(); ++column) {
      if (in->modified_columns.has(shown_[column])) {
        out.modified_columns.add(column);
      }
    }
    return std::make_shared<Delta>(std::move(out));
  }

  [[nodiscard]] TablePtr constituent_of(std::shared_ptr<const TrackedRows> rows) const {
    const TableData& whole = *partitions_->whole;
    return std::make_shared<TableData>(
        TableData{whole.schema, whole.columns, std::move(rows), whole.growth});
  }

  TablePtr source_;
  std::vector<std::size_t> key_columns_;
  /// The source's columns that constituents have.
  std::vector<std::size_t> shown_;
  KeyTable ids_;
  DeltaSplitter splitter_;
  std::shared_ptr<PartitionKeys> keys_ = std::make_shared<PartitionKeys>();
  std::shared_ptr<Partitions> partitions_ = std::make_shared<Partitions>();
  /// By id, and null for an absent key.
  std::vector<std::shared_ptr<TrackedRows>> rows_;
  RowKey next_row_ = 0;
};

} // namespace

OperatorPtr make_partition_by(const EnvironmentPtr& environment, const TablePtr& source,
                              const std::vector<std::string>& by, bool drop_keys) {
  if (source->growth == Growth::Blink) {
    fail(ErrorKind::InvalidArgument,
         "a blink table cannot be partitioned; use blink_to_append_only or remove_blink first");
  }
  return std::make_unique<PartitionBy>(environment, source, distinct_columns(source->schema, by),
                                       drop_keys);
}

} // namespace tickgraph
