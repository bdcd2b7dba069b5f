#include "base/errors.hpp"
#include "operators/history/delta_merger.hpp"
#include "operators/history/histories.hpp"
#include "operators/select/replaced_column.hpp"

namespace tickgraph {
namespace {

/// What the three forms share: the source, the trigger, and its columns that stamp the rows.
class Snapshots : public Operator {
protected:
  Snapshots(const Request& request, bool stamps_first)
      : Operator(request.environment), source_(request.parent),
        trigger_(request.table("trigger_table")), initial_(request.arguments.flag("initial")) {
    limit_reuse(Reuse::WhileUnchanged);
    std::vector<ColumnPair> pairs;
    std::ranges::transform(request.arguments.texts("stamp_cols"), std::back_inserter(pairs),
                           ColumnPair::parse);
    if (pairs.empty()) {
      std::ranges::transform(trigger_->schema, std::back_inserter(pairs),
                             [](const Field& field) { return ColumnPair{field.name, field.name}; });
    }
    std::vector<Field> fields;
    for (const ColumnPair& pair : pairs) {
      if (source_->schema.find(pair.result)) {
        fail(ErrorKind::InvalidArgument,
             "the stamp column '{0}' has the name of a column of the source; rename it in "
             "stamp_cols, as in \"Stamp{0} = {1}\"",
             pair.result, pair.source);
      }
      stamps_.push_back(trigger_->columns[trigger_->schema.index_of(pair.source)]);
      fields.push_back({pair.result, stamps_.back()->type()});
    }
    fields.insert(stamps_first ? fields.end() : fields.begin(), source_->schema.begin(),
                  source_->schema.end());
    schema_ = std::move(fields);
  }

  /// A static trigger never fires after the first load.
  [[nodiscard]] Growth growth(Growth if_ticking) const {
    return trigger_->is_ticking() ? if_ticking : Growth::Static;
  }

  [[nodiscard]] bool fires(const Step& step) const {
    return step.is_first_load ? initial_ : step.parents[1] != nullptr;
  }

  /// A stamp column's value in the trigger's last row, as a column.
  [[nodiscard]] ColumnPtr latest(const ColumnSource& stamp) const {
    if (trigger_->rows().empty()) {
      return std::make_shared<RepeatedColumn>(Chunk::repeat(Value::null(stamp.type()), 1));
    }
    // As a list, the key gives a copy: a view would make the trigger copy its block.
    const RowKey last = trigger_->rows().last();
    return std::make_shared<RepeatedColumn>(stamp.read(std::span(&last, 1), Version::Current));
  }

  TablePtr source_;
  TablePtr trigger_;
  std::vector<ColumnPtr> stamps_;
  Schema schema_;

private:
  bool initial_;
};

/// Each snapshot is a new set of columns, which share the source's whole blocks where they can.
class WholeSnapshots final : public Snapshots {
public:
  explicit WholeSnapshots(const Request& request) : Snapshots(request, false) {
    for (const Field& field : schema_) {
      columns_.push_back(std::make_shared<ReplacedColumn>(field.type));
    }
    define({schema_, {columns_.begin(), columns_.end()}, nullptr, growth(Growth::Any), true});
  }

  [[nodiscard]] bool needs_end_cycle() const override { return has_replaced_; }
  void end_cycle() override {
    has_replaced_ = false;
    std::ranges::for_each(columns_, &ReplacedColumn::end_cycle);
  }

private:
  Delta step(const Step& step) override {
    is_stale_ = is_stale_ || step.parents[0] != nullptr;
    if (!fires(step)) {
      return {};
    }
    has_replaced_ = true;
    if (std::exchange(is_stale_, false)) {
      copy_source();
    }
    for (std::size_t index = 0; index < stamps_.size(); ++index) {
      columns_[source_->columns.size() + index]->replace(latest(*stamps_[index]));
    }
    const RowSet added = RowSet::range(0, source_->rows().size());
    return {.removed = std::exchange(rows(), added), .added = added};
  }

  void copy_source() {
    std::vector<std::shared_ptr<ArrayColumn>> copies(source_->columns.size());
    for (std::size_t column = 0; column < copies.size(); ++column) {
      copies[column] = std::make_shared<ArrayColumn>(schema_[column].type, Layout::Dense,
                                                     environment()->recyclers);
      columns_[column]->replace(copies[column]);
    }
    store_rows(*source_, source_->rows(), copies, 0, executor());
  }

  std::vector<std::shared_ptr<ReplacedColumn>> columns_;
  /// Whether the source has changed since the last snapshot.
  bool is_stale_ = true;
  bool has_replaced_ = false;
};

class IncrementalSnapshots final : public Snapshots {
public:
  explicit IncrementalSnapshots(const Request& request)
      : Snapshots(request, false), changes_({}, source_->columns.size()) {
    const bool dense = source_->has_dense_keys;
    define({schema_, add_columns(schema_, dense), nullptr, growth(Growth::Any), dense});
  }

private:
  Delta step(const Step& step) override {
    if (const DeltaPtr& in = step.parents[0]) {
      changes_.add(*in, changed_rows(*in));
    }
    if (!fires(step)) {
      return {};
    }
    Delta out = changes_.take();
    out.apply_to(rows());
    const Cells added_cells = move_stored(out);
    std::vector<ColumnPtr> values = source_->columns;
    for (const ColumnPtr& stamp : stamps_) {
      out.modified_columns.add(values.size());
      values.push_back(latest(*stamp));
    }
    const bool is_large = out.added.size() + out.modified.size() >= parallel_rows;
    executor().run_if(is_large, values.size(), [&](std::size_t column) {
      const auto copy = [&](const RowSet& rows, Cells cells) {
        for_each_run(rows, [&](Keys keys) {
          stored()[column]->write(keys, values[column]->read(keys, Version::Current), cells);
        });
      };
      copy(out.added, added_cells);
      if (out.modified_columns.has(column)) {
        copy(out.modified, Cells::MaybeUsed);
      }
    });
    return out;
  }

  DeltaMerger changes_;
};

class SnapshotHistory final : public Snapshots {
public:
  explicit SnapshotHistory(const Request& request) : Snapshots(request, true) {
    if (trigger_->growth == Growth::Blink) {
      fail(ErrorKind::InvalidArgument, "with history the trigger may only append rows, but it is a "
                                       "blink table; use blink_to_append_only on it");
    }
    define({schema_, add_columns(schema_, true), nullptr, growth(Growth::AppendOnly), true});
  }

private:
  Delta step(const Step& step) override {
    if (!step.parents[1]) {
      return {};
    }
    const Delta& in = *step.parents[1];
    const std::size_t before = trigger_->rows().size() - in.added.size();
    if (!in.removed.empty() || !in.modified.empty() || !in.shifts.empty() ||
        (!in.added.empty() && trigger_->rows().rank(in.added.first()) != before)) {
      fail(ErrorKind::InvalidArgument,
           "with history the trigger may only append rows, but it changed in another way");
    }
    Delta out{.added = RowSet::range(std::ssize(rows()), in.added.size() * source_->rows().size())};
    append(in.added.keys(), out.added);
    rows().insert(out.added);
    return out;
  }

  /// Writes every row of the source, under each of the trigger's rows `fired`, to the keys `added`.
  void append(const Array<RowKey>& fired, const RowSet& added) {
    const Array<RowKey> copied = source_->rows().keys();
    Array<RowKey> stamp_keys(std::min(added.size(), block_rows));
    Array<RowKey> source_keys(stamp_keys.size());
    std::size_t stamp = 0;
    std::size_t row = 0;
    for_each_run(added, [&](Keys keys) {
      for (std::size_t index = 0; index < keys.size(); ++index) {
        stamp_keys[index] = fired[stamp];
        source_keys[index] = copied[row];
        if (++row == copied.size()) {
          row = 0;
          ++stamp;
        }
      }
      auto to = stored().begin();
      const auto copy = [&](const std::vector<ColumnPtr>& columns, Keys from) {
        for (const ColumnPtr& column : columns) {
          (*to++)->write(keys, column->read(from.slice(0, keys.size()), Version::Current),
                         Cells::Unused);
        }
      };
      copy(stamps_, Keys(stamp_keys));
      copy(source_->columns, Keys(source_keys));
    });
  }
};

} // namespace

OperatorPtr make_snapshot_when(const Request& request) {
  const Arguments& arguments = request.arguments;
  if (arguments.flag("history")) {
    if (arguments.flag("initial") || arguments.flag("incremental")) {
      fail(ErrorKind::InvalidArgument, "history cannot be combined with initial or incremental");
    }
    return std::make_unique<SnapshotHistory>(request);
  }
  if (arguments.flag("incremental")) {
    return std::make_unique<IncrementalSnapshots>(request);
  }
  return std::make_unique<WholeSnapshots>(request);
}

} // namespace tickgraph
