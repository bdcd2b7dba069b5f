#include "operators/index/index_table.hpp"

#include "operators/operations.hpp"
#include "storage/packed_vector.hpp"

namespace tickgraph {
namespace {

/// Packs the row sets that `row_set_of` gives.
template <class RowSetOf> Chunk vectors_of(Keys keys, RowSetOf row_set_of) {
  const auto packed = std::make_shared<Dictionary>();
  Chunk vectors(Type::vector_of(Type::Long), keys.size(), packed);
  for (std::size_t index = 0; index < keys.size(); ++index) {
    const Array<RowKey> rows = row_set_of(keys[index]).keys();
    Chunk elements(Type::Long, rows.size());
    std::ranges::copy(rows, elements.mutable_cells<RowKey>().begin());
    vectors.mutable_cells<std::uint32_t>()[index] = packed->append(pack_vector(elements));
  }
  return vectors;
}

class FrozenRowSets final : public ColumnSource {
public:
  explicit FrozenRowSets(KeyIndex::RowSets sets)
      : ColumnSource(Type::vector_of(Type::Long)), sets_(std::move(sets)) {}

  [[nodiscard]] Chunk read(Keys keys, Version /*version*/) const override {
    return vectors_of(keys, [this](RowKey row) { return sets_.at(row); });
  }
  [[nodiscard]] ColumnPtr freeze(Freezer& /*freezer*/) const override {
    return std::make_shared<FrozenRowSets>(sets_);
  }

private:
  KeyIndex::RowSets sets_;
};

/// Packs a row set only when it is read, so that a cycle does not cost by the size of a group.
class RowSetColumn final : public ColumnSource {
public:
  explicit RowSetColumn(std::shared_ptr<const KeyIndex> of)
      : ColumnSource(Type::vector_of(Type::Long)), index(std::move(of)) {}

  [[nodiscard]] bool is_computed() const override { return true; }
  [[nodiscard]] Chunk read(Keys keys, Version version) const override {
    return vectors_of(keys, [&](RowKey row) { return index->row_set(row, version); });
  }
  [[nodiscard]] ColumnPtr freeze(Freezer& /*freezer*/) const override {
    return std::make_shared<FrozenRowSets>(index->row_sets());
  }

  const std::shared_ptr<const KeyIndex> index;
};

/// Stores the id of each source row's key.
class RowIds final : public Operator {
public:
  RowIds(const EnvironmentPtr& environment, TableData source) : Operator(environment) {
    source.schema = {{"Id", Type::Int}};
    source.columns = add_columns(source.schema, source.has_dense_keys);
    define(std::move(source));
  }

  void follow(const Step& step, const Regrouping& change) {
    change_ = &change;
    run(step);
  }

private:
  Delta step(const Step& step) override {
    const Cells moved = move_stored(*step.parents[0]);
    const KeyIndex::Id* ids = change_->added_groups.data();
    for_each_run(change_->added, [&](Keys run) {
      Chunk chunk(Type::Int, run.size());
      std::copy_n(ids, run.size(), chunk.mutable_cells<KeyIndex::Id>().data());
      stored()[0]->write(run, chunk, change_->rekeyed.to.empty() ? moved : Cells::MaybeUsed);
      ids += run.size();
    });
    return same_as_parent();
  }

  const Regrouping* change_ = nullptr;
};

class IndexTable final : public Operator {
public:
  explicit IndexTable(const Request& request)
      : Operator(request.environment), source_(request.parent),
        key_columns_(source_->schema.indexes_of(request.arguments.texts("key_cols"))),
        index_(std::make_shared<KeyIndex>(source_, key_columns_)),
        row_ids_(request.environment, *source_) {
    std::vector<Field> fields = source_->schema.fields_at(key_columns_);
    const bool is_dense = only_adds(source_->growth);
    std::vector<ColumnPtr> columns = add_columns(fields, is_dense);
    fields.push_back({"dh_row_set", Type::vector_of(Type::Long)});
    columns.push_back(std::make_shared<RowSetColumn>(index_));
    define({std::move(fields), std::move(columns), nullptr,
            source_->is_ticking() ? Growth::Any : Growth::Static, is_dense});
    limit_reuse(source_->growth <= Growth::AppendOnly ? Reuse::Always : Reuse::WhileUnchanged);

    index_->ids = row_ids_.table()->columns[0];
    index_->keys_table = *table();
    index_->keys_table.columns.pop_back();
    index_->keys_table.schema = source_->schema.fields_at(key_columns_);
  }

  [[nodiscard]] bool needs_end_cycle() const override { return true; }

  void end_cycle() override {
    Operator::end_cycle();
    row_ids_.end_cycle();
    index_->end_cycle();
  }

private:
  Delta step(const Step& step) override {
    KeyIndex::Change change = index_->follow(*step.parents[0], step.number);
    row_ids_.follow(step, change.source);
    for_each_part(Keys(change.key_rows), [&](Keys from, std::size_t offset) {
      const Keys to = Keys::range(change.delta.added.at(offset), from.size());
      for (std::size_t place = 0; place < key_columns_.size(); ++place) {
        stored()[place]->write(
            to, source_->columns[key_columns_[place]]->read(from, Version::Current), Cells::Unused);
      }
    });
    change.delta.apply_to(rows());
    return std::move(change.delta);
  }

  TablePtr source_;
  std::vector<std::size_t> key_columns_;
  std::shared_ptr<KeyIndex> index_;
  RowIds row_ids_;
};

} // namespace

std::shared_ptr<const KeyIndex> index_behind(const TableData& table) {
  const auto* column = dynamic_cast<const RowSetColumn*>(table.columns.back().get());
  return column != nullptr ? column->index : nullptr;
}

void declare_indexes(OperationKinds& kinds) {
  kinds.push_back({"data_index",
                   {{"key_cols", Parameter::Kind::Texts}},
                   [](const Request& request) { return std::make_unique<IndexTable>(request); }});
}

} // namespace tickgraph
