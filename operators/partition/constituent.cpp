#include "operators/partition/partitions.hpp"

namespace tickgraph {
namespace {

class KeysOfPartitions final : public Operator {
public:
  KeysOfPartitions(const EnvironmentPtr& environment, const TableData& partitioned)
      : Operator(environment) {
    const PartitionKeys& keys = *Partitions::of(partitioned).keys;
    TableData table = partitioned;
    if (table.is_ticking() && !keys.can_leave) {
      table.growth = Growth::AppendOnly;
    }
    define(std::move(table));
  }

private:
  Delta step(const Step& step) override {
    return {.removed = step.parents[0]->removed, .added = step.parents[0]->added};
  }
};

/// A column of whichever constituent a key has.
class FollowedColumn final : public ColumnSource {
public:
  explicit FollowedColumn(const ColumnPtr& model)
      : ColumnSource(model->type()), current(model), previous(model) {}

  [[nodiscard]] bool is_computed() const override { return current->is_computed(); }

  [[nodiscard]] Chunk read(Keys keys, Version version) const override {
    return (version == Version::Current ? current : previous)->read(keys, version);
  }

  [[nodiscard]] ColumnPtr freeze(Freezer& freezer) const override { return freezer(current); }

  ColumnPtr current;
  ColumnPtr previous;
};

/// A key that returns has a new constituent, and this table goes on with that one.
class FollowedConstituent final : public Operator {
public:
  FollowedConstituent(const EnvironmentPtr& environment, TablePtr partitioned, std::string key_name)
      : Operator(environment), partitioned_(std::move(partitioned)),
        key_name_(std::move(key_name)) {
    const Partitions& partitions = Partitions::of(*partitioned_);
    const TableData& model = *partitions.model;
    std::vector<ColumnPtr> columns = model.columns;
    for (std::size_t index = 0; index < columns.size(); ++index) {
      if (!partitions.is_shared[index]) {
        followed_.emplace_back(index, std::make_shared<FollowedColumn>(columns[index]));
        columns[index] = followed_.back().second;
      }
    }
    define({model.schema, std::move(columns), nullptr, partitions.growth_with_keys(),
            model.has_dense_keys});
  }

  [[nodiscard]] bool needs_end_cycle() const override { return has_switched_; }

  void end_cycle() override {
    has_switched_ = false;
    for (const auto& [index, column] : followed_) {
      column->previous = column->current;
    }
  }

private:
  Delta step(const Step& /*step*/) override {
    const Partitions& partitions = Partitions::of(*partitioned_);
    const Partitions::Constituent* constituent = partitions.find(key_name_);
    Delta out;
    if (is_present_ == (constituent != nullptr)) {
      out = is_present_ && constituent->delta ? *constituent->delta : Delta();
    } else {
      is_present_ = !is_present_;
      has_switched_ = true;
      const TableData& shown = is_present_ ? *constituent->table : *partitions.model;
      for (const auto& [index, column] : followed_) {
        column->current = shown.columns[index];
      }
      out = {.removed = rows(), .added = is_present_ ? shown.rows() : RowSet()};
    }
    out.apply_to(rows());
    return out;
  }

  TablePtr partitioned_;
  std::string key_name_;
  std::vector<std::pair<std::size_t, std::shared_ptr<FollowedColumn>>> followed_;
  bool is_present_ = false;
  bool has_switched_ = false;
};

} // namespace

OperatorPtr make_key_table(const EnvironmentPtr& environment, const TableData& partitioned) {
  return std::make_unique<KeysOfPartitions>(environment, partitioned);
}

OperatorPtr make_constituent(const EnvironmentPtr& environment, const TablePtr& partitioned,
                             std::string key_name) {
  return std::make_unique<FollowedConstituent>(environment, partitioned, std::move(key_name));
}

} // namespace tickgraph
