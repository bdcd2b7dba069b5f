#include "operators/partition/transform.hpp"

#include "base/errors.hpp"
#include "operators/formula/lexer.hpp"
#include "operators/partition/partitions.hpp"
#include "operators/pushdown/filter_log.hpp"

#include <boost/container/small_vector.hpp>

#include <set>

namespace tickgraph {
namespace {

using Id = KeyTable::Id;
template <class T> using Few = boost::container::small_vector<T, 8>;

template <class Item> Few<Item> inputs_of(const RecipeStep& step, const Few<Item>& all) {
  Few<Item> inputs;
  for (const std::size_t input : step.inputs) {
    inputs.push_back(all[input]);
  }
  return inputs;
}

/// A static result must not show the later changes of a ticking input.
TablePtr result_of(const Operator& op, const Few<TablePtr>& inputs) {
  return !op.table()->is_ticking() && std::ranges::any_of(inputs, &TableData::is_ticking)
             ? freeze(*op.table())
             : op.table();
}

/// Whether a formula may read positions, or other rows through `Col_`.
bool may_see_other_rows(const Expression& expression) {
  return std::ranges::any_of(
      formula::tokenize(formula::Source(expression.text())), [](const auto& token) {
        return token.kind == formula::Token::Name &&
               (token.text == "i" || token.text == "ii" || token.text.ends_with('_'));
      });
}

/// Whether it keeps all rows and treats each alone, and so need not know of constituents.
bool is_rowwise(const RecipeStep& step) {
  const std::string& name = step.kind->name;
  if (name == "select" || name == "update" || name == "view" || name == "update_view") {
    return std::ranges::none_of(step.arguments.expressions("formulas"), may_see_other_rows);
  }
  return name == "drop_columns" || name == "rename_columns" || name.starts_with("move_columns");
}

/// Runs a recipe for each key, all inside one node. A key that arrives is thus complete in the same
/// turn, by a first load, and the graph never changes in mid-cycle.
class Transform final : public Operator, public FilterLog {
public:
  Transform(const EnvironmentPtr& environment, std::span<const TablePtr> parents, Recipe recipe,
            std::uint64_t random_seed)
      : Operator(environment), parents_(parents.begin(), parents.end()),
        in_(Partitions::of(*parents[0])), recipe_(std::move(recipe)), random_seed_(random_seed),
        once_(recipe_.size()) {
    auto per_key = std::make_shared<Environment>(*environment);
    per_key->new_blocks = NewBlocks::Packed;
    per_key_ = std::move(per_key);
    Few<TablePtr> models = tables_for(in_.model);
    wholes_.resize(models.size());
    wholes_[0] = in_.whole;
    std::set<ColumnPtr> shared = shared_inputs();
    for (std::size_t index = 0; index < recipe_.size(); ++index) {
      const RecipeStep& step = recipe_[index];
      const OperatorPtr model = make(index, inputs_of(step, models), per_key_, 0);
      limit_reuse(model->reuse());
      if (const auto* log = dynamic_cast<const FilterLog*>(model.get())) {
        plans.insert(plans.end(), log->plans.begin(), log->plans.end());
      }
      if (wholes_[step.inputs[0]] && model->reuse() == Reuse::Always && is_rowwise(step)) {
        once_[index] = make(index, inputs_of(step, wholes_), environment, 0);
        const TableData& whole = *once_[index]->table();
        // Constituents read the whole by their own keys, which a select that flattens has lost.
        if (whole.tracked == wholes_[step.inputs[0]]->tracked) {
          shared.insert(whole.columns.begin(), whole.columns.end());
        } else {
          once_[index] = nullptr;
        }
      }
      wholes_.push_back(once_[index] ? once_[index]->table() : nullptr);
      models.push_back(once_[index] ? part_of_whole(index, models)
                                    : result_of(*model, inputs_of(step, models)));
    }
    out_->keys = in_.keys;
    out_->model = models.back();
    out_->whole = wholes_.back();
    for (const ColumnPtr& column : out_->model->columns) {
      out_->is_shared.push_back(shared.contains(column));
    }
    const TableData& keys = *parents[0];
    define({keys.schema, keys.columns, out_,
            std::ranges::any_of(parents, &TableData::is_ticking) ? Growth::Any : Growth::Static,
            keys.has_dense_keys});
  }

  [[nodiscard]] Wake wake() const override {
    return {wakes_.empty() ? Wake::never : wakes_.begin()->first};
  }

  [[nodiscard]] bool needs_end_cycle() const override { return true; }

  void end_cycle() override {
    out_->end_cycle(left_);
    for_each_key(executor(), to_end_.size(), is_large(to_end_.size(), 0),
                 [&](std::size_t index) { end_cycle_of(instances_[to_end_[index]].operators); });
    end_cycle_of(once_);
    whole_deltas_.clear();
    for (const Id id : left_) {
      instances_[id] = {};
    }
    to_end_.clear();
    left_.clear();
  }

private:
  /// The recipe at work for one key.
  struct Instance {
    /// One for each step, but null where that is static or runs once for all keys.
    std::vector<OperatorPtr> operators;
    Instant wake = Wake::never;
  };

  Delta step(const Step& step) override {
    const PartitionKeys& keys = *in_.keys;
    instances_.resize(in_.by_id.size());
    out_->by_id.resize(in_.by_id.size());
    const std::size_t rows = run_once_for_all(step);

    left_ = keys.left;
    const std::vector<Id> arrived = step.is_first_load ? keys.in_order() : keys.arrived;
    for (const Id id : left_) {
      wakes_.erase({instances_[id].wake, id});
    }
    std::vector<Id> ids = step.is_first_load ? std::vector<Id>() : concerned(step);
    const std::size_t old_keys = ids.size();
    ids.insert(ids.end(), arrived.begin(), arrived.end());

    std::vector<Outcome> outcomes(ids.size());
    const auto run_key = [&](std::size_t index) {
      try {
        outcomes[index] = index < old_keys ? advance(ids[index], step) : start(ids[index], step);
      } catch (...) {
        throw with_context("key " + keys.by_id[ids[index]].name, current_error());
      }
    };
    // An impure step may call a host's function that has state, so keys then run in order.
    for_each_key(executor(), ids.size(), reuse() != Reuse::Never && is_large(ids.size(), rows),
                 run_key);
    for (std::size_t index = 0; index < ids.size(); ++index) {
      note(ids[index], outcomes[index]);
    }
    return out_->publish(left_, arrived);
  }

  /// Runs the rowwise steps, and returns how many rows the input gained.
  std::size_t run_once_for_all(const Step& step) {
    whole_deltas_.assign(parents_.size(), nullptr);
    whole_deltas_[0] = in_.whole_delta;
    for (std::size_t index = 0; index < once_.size(); ++index) {
      const std::size_t input = recipe_[index].inputs[0];
      Step inner = step;
      inner.parents = {&whole_deltas_[input], 1};
      try {
        if (once_[index] && step.is_first_load) {
          once_[index]->load({&wholes_[input], 1}, step.number, step.time);
        }
        whole_deltas_.push_back(once_[index] && inner.parents[0] ? once_[index]->run(inner)
                                                                 : nullptr);
      } catch (const Error& error) {
        if (error.kind() == ErrorKind::Evaluation) {
          blame_key(index, step);
        }
        throw;
      }
    }
    out_->whole_delta = whole_deltas_.back();
    return step.is_first_load ? parallel_rows : in_.whole_delta ? in_.whole_delta->added.size() : 0;
  }

  /// Repeats key by key a rowwise step that failed, which is pure, and throws for the first to
  /// fail.
  void blame_key(std::size_t failed, const Step& step) const {
    for (const Id id : in_.keys->in_order()) {
      Few<TablePtr> tables = tables_for(in_.by_id[id].table);
      for (std::size_t index = 0; index < failed; ++index) {
        tables.push_back(once_[index] ? part_of_whole(index, tables) : nullptr);
      }
      const Few<TablePtr> inputs = inputs_of(recipe_[failed], tables);
      try {
        make(failed, inputs, per_key_, 0)
            ->load({inputs.data(), inputs.size()}, step.number, step.time);
      } catch (...) {
        throw with_context("key " + in_.keys->by_id[id].name, current_error());
      }
    }
  }

  /// The keys that were there before and have work to do, in row order.
  [[nodiscard]] std::vector<Id> concerned(const Step& step) const {
    const PartitionKeys& keys = *in_.keys;
    if (std::ranges::any_of(step.parents.subspan(1), [](const auto& in) { return bool(in); })) {
      std::vector<Id> all = keys.in_order();
      all.resize(all.size() - keys.arrived.size());
      return all;
    }
    std::vector<Id> ids = in_.changed;
    for (auto due = wakes_.begin(); due != wakes_.end() && due->first <= step.time; ++due) {
      if (!in_.by_id[due->second].delta) {
        ids.push_back(due->second);
      }
    }
    if (ids.size() > in_.changed.size()) {
      keys.sort_by_row(ids);
    }
    return ids;
  }

  struct Outcome {
    Instant wake = Wake::never;
    bool needs_end_cycle = false;
  };

  Outcome start(Id id, const Step& step) {
    std::vector<OperatorPtr>& operators = instances_[id].operators;
    operators.resize(recipe_.size());
    Few<TablePtr> tables = tables_for(in_.by_id[id].table);
    Outcome outcome;
    for (std::size_t index = 0; index < recipe_.size(); ++index) {
      if (once_[index]) {
        tables.push_back(part_of_whole(index, tables));
        continue;
      }
      const Few<TablePtr> inputs = inputs_of(recipe_[index], tables);
      OperatorPtr op = make(index, inputs, per_key_, in_.keys->by_id[id].row + 1);
      if (auto* log = dynamic_cast<FilterLog*>(op.get())) {
        log->tracer = tracer;
        log->table_id = table_id;
      }
      load_step(*op, recipe_[index], inputs, step);
      tables.push_back(result_of(*op, inputs));
      if (tables.back()->is_ticking()) {
        outcome.wake = std::min(outcome.wake, op->wake().time);
        operators[index] = std::move(op);
      }
    }
    if (tables.back()->schema != out_->model->schema) {
      fail(ErrorKind::TypeMismatch, "its columns differ from those of the other keys");
    }
    out_->by_id[id].table = tables.back();
    return outcome;
  }

  /// A key that arrives late was not there when an outside trigger fired before, so its snapshots
  /// get only what the trigger did in this cycle.
  void load_step(Operator& op, const RecipeStep& made_by, const Few<TablePtr>& inputs,
                 const Step& step) const {
    const std::size_t trigger = made_by.kind->name == "snapshot_when" ? made_by.inputs[1] : 0;
    if (step.is_first_load || trigger == 0 || trigger >= parents_.size()) {
      op.load({inputs.data(), inputs.size()}, step.number, step.time);
      return;
    }
    const std::array<DeltaPtr, 2> deltas{std::make_shared<Delta>(Delta{.added = inputs[0]->rows()}),
                                         step.parents[trigger]};
    op.run({.parents = deltas,
            .number = step.number,
            .time = step.time,
            .is_first_load = made_by.arguments.flag("initial")});
    op.end_cycle();
  }

  Outcome advance(Id id, const Step& step) {
    Few<DeltaPtr> deltas(step.parents.begin(), step.parents.end());
    deltas[0] = in_.by_id[id].delta;
    Outcome outcome;
    for (std::size_t index = 0; index < recipe_.size(); ++index) {
      Operator* op = instances_[id].operators[index].get();
      if (op == nullptr) {
        deltas.push_back(once_[index] ? part_of_whole_delta(index, deltas) : nullptr);
        continue;
      }
      const Few<DeltaPtr> inputs = inputs_of(recipe_[index], deltas);
      const bool runs = std::ranges::any_of(inputs, [](const auto& in) { return bool(in); }) ||
                        op->wake().time <= step.time;
      deltas.push_back(runs ? op->run({{inputs.data(), inputs.size()}, {}, step.number, step.time})
                            : nullptr);
      outcome.wake = std::min(outcome.wake, op->wake().time);
      outcome.needs_end_cycle = outcome.needs_end_cycle || (runs && op->needs_end_cycle());
    }
    out_->by_id[id].delta = std::move(deltas.back());
    return outcome;
  }

  void note(Id id, const Outcome& outcome) {
    Instant& wake = instances_[id].wake;
    if (wake != outcome.wake) {
      wakes_.erase({std::exchange(wake, outcome.wake), id});
      if (wake != Wake::never) {
        wakes_.emplace(wake, id);
      }
    }
    if (outcome.needs_end_cycle) {
      to_end_.push_back(id);
    }
    if (out_->by_id[id].delta) {
      out_->changed.push_back(id);
    }
  }

  [[nodiscard]] OperatorPtr make(std::size_t index, const Few<TablePtr>& inputs,
                                 const EnvironmentPtr& within, RowKey salt) const {
    const RecipeStep& step = recipe_[index];
    const std::uint64_t seed = mix_bits(random_seed_ + index) + static_cast<std::uint64_t>(salt);
    try {
      return step.kind->make(
          {{inputs.data(), inputs.size()}, step.arguments, step.params, within, mix_bits(seed)});
    } catch (...) {
      throw with_context(step.kind->name, current_error());
    }
  }

  [[nodiscard]] Few<TablePtr> tables_for(const TablePtr& constituent) const {
    Few<TablePtr> tables(parents_.begin(), parents_.end());
    tables[0] = constituent;
    return tables;
  }

  /// The columns that every key starts with.
  [[nodiscard]] std::set<ColumnPtr> shared_inputs() const {
    std::set<ColumnPtr> shared;
    for (std::size_t column = 0; column < in_.is_shared.size(); ++column) {
      if (in_.is_shared[column]) {
        shared.insert(in_.model->columns[column]);
      }
    }
    return shared;
  }

  /// One key's rows of a step that runs once for all.
  [[nodiscard]] TablePtr part_of_whole(std::size_t index, const Few<TablePtr>& tables) const {
    const TableData& whole = *once_[index]->table();
    const TableData& input = *tables[recipe_[index].inputs[0]];
    return std::make_shared<TableData>(
        TableData{whole.schema, whole.columns, input.tracked, input.growth});
  }

  [[nodiscard]] DeltaPtr part_of_whole_delta(std::size_t index, const Few<DeltaPtr>& deltas) const {
    const DeltaPtr& in = deltas[recipe_[index].inputs[0]];
    if (!in || in->modified.empty()) {
      return in;
    }
    Delta out{in->removed, in->shifts, in->added};
    if (const DeltaPtr& whole = whole_deltas_[parents_.size() + index];
        whole && !whole->modified.empty()) {
      out.modified = in->modified;
      out.modified_columns = whole->modified_columns;
    }
    return out.empty() ? nullptr : std::make_shared<Delta>(std::move(out));
  }

  static void end_cycle_of(const std::vector<OperatorPtr>& operators) {
    for (const OperatorPtr& op : operators) {
      if (op && op->needs_end_cycle()) {
        op->end_cycle();
      }
    }
  }

  std::vector<TablePtr> parents_;
  const Partitions& in_;
  std::shared_ptr<Partitions> out_ = std::make_shared<Partitions>();
  EnvironmentPtr per_key_;
  Recipe recipe_;
  std::uint64_t random_seed_;
  /// For each step, its one operator if it is rowwise and runs on the whole source.
  std::vector<OperatorPtr> once_;
  /// For each table of the recipe, the whole that it is a part of, if any.
  Few<TablePtr> wholes_;
  /// By id.
  std::vector<Instance> instances_;
  std::set<std::pair<Instant, Id>> wakes_;

  // For the cycle in progress.
  Few<DeltaPtr> whole_deltas_;
  std::vector<Id> left_;
  std::vector<Id> to_end_;
};

} // namespace

OperatorPtr make_transform(const EnvironmentPtr& environment, std::span<const TablePtr> parents,
                           Recipe recipe, std::uint64_t random_seed) {
  return std::make_unique<Transform>(environment, parents, std::move(recipe), random_seed);
}

} // namespace tickgraph
