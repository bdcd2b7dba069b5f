#include "operators/select/projection.hpp"

#include "base/errors.hpp"
#include "base/limits.hpp"
#include "operators/concurrency.hpp"
#include "operators/host_functions.hpp"
#include "operators/select/cached_column.hpp"
#include "operators/select/other_rows.hpp"
#include "operators/select/placement.hpp"
#include "operators/select/replaced_column.hpp"
#include "storage/segments.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_map>
#include <unordered_set>

namespace tickgraph {
namespace {

/// Results wait for their write in waves of this many segments, which bounds their memory.
constexpr std::size_t segments_per_wave = 256;
/// Forced parallel work is cut into this many segments at least, if it has the rows.
constexpr std::size_t forced_segments = 8;

/// Appends `item`, or puts it at `index` if that is one.
template <class T> void put(std::vector<T>& items, std::size_t index, T item) {
  if (index < items.size()) {
    items[index] = std::move(item);
  } else {
    items.push_back(std::move(item));
  }
}

std::vector<std::size_t> first_indexes(std::size_t count) {
  std::vector<std::size_t> indexes(count);
  std::iota(indexes.begin(), indexes.end(), 0);
  return indexes;
}

/// Whether the values of its inputs alone decide its own, and can be looked up.
bool can_cache(const Formula& formula) {
  return !formula.columns().empty() && !formula.uses().positions && !formula.uses().row_keys &&
         std::ranges::find(formula.reaches(), Reach::Indexed, &Reach::kind) ==
             formula.reaches().end();
}

} // namespace

Projection::Projection(const Request& request)
    : Operator(request.environment), parent_(request.parent), seed_(request.random_seed) {
  for (const ColumnPtr& column : parent_->columns) {
    add({column});
  }
}

Projection::Projection(const Request& request, const Expressions& formulas, Options options)
    : Projection(request) {
  check_column_count(formulas.size());
  std::vector<Field> fields(parent_->schema.begin(), parent_->schema.end());
  std::vector<std::size_t> scope = first_indexes(fields.size());
  std::vector<std::size_t> shown = first_indexes(options.keeps_parent_columns ? fields.size() : 0);
  check_barriers(formulas, options.stores ? Role::StoredColumn : Role::ViewColumn);
  ColumnOrder order(settings());
  std::unordered_map<std::string, std::size_t> indexes;
  for (const Field& field : fields) {
    indexes.emplace(field.name, indexes.size());
  }
  std::unordered_set<std::size_t> is_shown(shown.begin(), shown.end());
  for (const Expression& expression : formulas) {
    const Formula formula =
        Formula::column(expression.text(),
                        {fields, request.params, request.environment->functions->registry(), true});
    const std::size_t index = indexes.emplace(formula.name(), fields.size()).first->second;
    const bool is_serial = is_stateful(expression, formula, settings().stateless_select_by_default);
    if (is_serial && !options.stores && settings().stateless_select_by_default) {
      fail(ErrorKind::InvalidArgument,
           "\"{}\" is serial, but a view is computed whenever it is read, in any order; use update "
           "or select",
           expression.text());
    }
    const std::size_t first_new = terms_.size();
    const std::size_t term =
        add_formula(formula, scope, options, order.earliest(expression, is_serial));
    if (is_serial && term >= first_new) {
      terms_[term].is_serial = true;
      terms_[term].runs_row_by_row = has_calls_to_interleave(formula);
    }
    order.add(expression, is_serial, terms_[term].ready);
    put(scope, index, term);
    put(fields, index, {formula.name(), formula.type()});
    if (is_shown.insert(index).second) {
      shown.push_back(index);
    }
  }
  std::vector<Field> shown_fields(shown.size());
  std::ranges::transform(shown, shown_fields.begin(), [&](auto index) { return fields[index]; });
  std::ranges::transform(shown, shown.begin(), [&](auto index) { return scope[index]; });
  define_outputs(std::move(shown_fields), std::move(shown), !options.keeps_parent_columns);
}

Projection::Projection(const Request& request, const std::vector<View>& views)
    : Projection(request) {
  std::vector<Field> fields(parent_->schema.begin(), parent_->schema.end());
  std::vector<std::size_t> outputs = first_indexes(fields.size());
  for (const auto& [name, formula] : views) {
    fields.push_back({name, formula.type()});
    outputs.push_back(
        add_formula(formula, outputs, {.keeps_parent_columns = true, .stores = false}));
  }
  define_outputs(std::move(fields), std::move(outputs));
}

Projection::Projection(const Request& request, const std::vector<ColumnPair>& columns)
    : Projection(request) {
  std::vector<Field> fields;
  std::vector<std::size_t> outputs;
  for (const ColumnPair& pair : columns) {
    outputs.push_back(parent_->schema.index_of(pair.source));
    fields.push_back({pair.result, parent_->schema[outputs.back()].type});
  }
  define_outputs(std::move(fields), std::move(outputs));
}

Projection::~Projection() = default;

std::size_t Projection::add_formula(const Formula& formula, std::span<const std::size_t> scope,
                                    Options options, std::size_t earliest) {
  if (formula.uses().other_rows) {
    if (!other_rows_) {
      other_rows_ = std::make_unique<OtherRows>(parent_);
    }
    other_rows_->admit(formula);
  }
  Term term;
  BoundFormula::Inputs inputs;
  for (std::size_t slot = 0; slot < formula.columns().size(); ++slot) {
    term.inputs.push_back(add_reach(scope[formula.columns()[slot]], formula.reaches()[slot]));
    inputs.columns.push_back(terms_[term.inputs.back()].column);
  }
  if (formula.is_alias() && (!options.stores || is_stored(inputs.columns[0]))) {
    return term.inputs[0];
  }
  const BoundFormula bound(formula, std::move(inputs), *parent_, mix_bits(++seed_));
  if (options.stores) {
    limit_reuse(bound.is_pure() ? Reuse::Always : Reuse::Never);
    if (!placement_) {
      placement_ = std::make_unique<Placement>(
          environment(), parent_,
          options.keeps_parent_columns ? settings().redirect_update : settings().redirect_select);
    }
    term.column = term.stored =
        placement_->add(add_column(formula.type(), parent_->has_dense_keys));
    term.formula = bound;
  } else if (!bound.is_pure()) {
    fail(ErrorKind::InvalidArgument,
         "\"{}\" would give other values on every read; use update or select, which store them",
         formula.text());
  } else if (options.caches && can_cache(formula)) {
    term.column = term.cached = std::make_shared<CachedColumn>(bound, environment()->recyclers);
  } else {
    term.column = std::make_shared<ComputedColumn>(bound);
  }
  return add(std::move(term), earliest);
}

std::size_t Projection::add_reach(std::size_t input, Reach reach) {
  const ColumnPtr& column = terms_[input].column;
  if (reach.kind == Reach::Own) {
    return input;
  }
  if (reach.kind == Reach::Whole) {
    const auto whole = std::make_shared<ReplacedColumn>(Type::vector_of(column->type()));
    return add({.column = whole, .inputs = {input}, .whole = whole});
  }
  return add({other_rows_->by_position(column, reach), {input}, reach.distance});
}

std::size_t Projection::add(Term term, std::size_t earliest) {
  term.ready = earliest;
  for (const std::size_t input : term.inputs) {
    term.ready = std::max(term.ready, terms_[input].ready);
  }
  if (term.stored || term.whole || term.cached) {
    stages_.resize(std::max(stages_.size(), term.ready + 1));
    stages_[term.ready++].push_back(terms_.size());
  }
  terms_.push_back(std::move(term));
  return terms_.size() - 1;
}

void Projection::define_outputs(std::vector<Field> fields, std::vector<std::size_t> outputs,
                                bool may_flatten) {
  outputs_ = std::move(outputs);
  // A column that is shared with the parent costs nothing, and needs the parent's keys.
  const bool flattens =
      may_flatten && placement_ && !parent_->is_ticking() &&
      std::ranges::all_of(outputs_,
                          [this](std::size_t term) { return terms_[term].stored != nullptr; }) &&
      placement_->rank_if_sparse();
  TableData table = flattens ? TableData() : *parent_;
  if (flattens) {
    table.tracked =
        std::make_shared<TrackedRows>(TrackedRows{RowSet::range(0, parent_->rows().size()), {}});
    table.has_dense_keys = true;
  }
  table.schema = std::move(fields);
  table.columns.resize(outputs_.size());
  std::ranges::transform(outputs_, table.columns.begin(), [&](std::size_t term) -> ColumnPtr {
    return flattens ? terms_[term].stored->cells() : terms_[term].column;
  });
  table.growth = other_rows_ ? other_rows_->growth() : table.growth;
  define(std::move(table));
}

bool Projection::needs_end_cycle() const {
  return other_rows_ || (placement_ && placement_->needs_end_cycle()) ||
         Operator::needs_end_cycle();
}

void Projection::end_cycle() {
  Operator::end_cycle();
  if (placement_) {
    placement_->end_cycle();
  }
  if (other_rows_) {
    other_rows_->end_cycle();
    for (const Term& term : terms_) {
      if (term.whole) {
        term.whole->end_cycle();
      }
    }
  }
}

Delta Projection::step(const Step& step) {
  const Delta& in = *step.parents[0];
  const Moment moment{step.time, step.number};
  if (other_rows_) {
    other_rows_->follow(in);
  }
  const bool may_modify = !in.modified.empty() || (other_rows_ && table()->growth == Growth::Any);
  const std::vector<RowSet> modified = may_modify ? modified_by_term(in) : std::vector<RowSet>();
  Cells added_cells = Cells::Unused;
  if (placement_) {
    const std::optional<Cells> redirected = placement_->follow(in);
    added_cells = redirected ? *redirected : move_stored(in);
  }
  const RowSet none;
  const bool side_by_side = placement_ && is_parallel(in.added.size() + in.modified.size());
  for (const std::vector<std::size_t>& stage : stages_) {
    executor().run_if(side_by_side, stage.size(), [&](std::size_t index) {
      const std::size_t term = stage[index];
      refresh(terms_[term], may_modify ? modified[term] : none, in.added, added_cells, moment);
    });
  }
  if (table()->tracked != parent_->tracked) {
    return {.added = table()->rows()};
  }
  if (!may_modify) {
    return same_as_parent();
  }
  Delta out{in.removed, in.shifts, in.added};
  for (std::size_t column = 0; column < outputs_.size(); ++column) {
    if (const RowSet& rows = modified[outputs_[column]]; !rows.empty()) {
      out.modified.insert(rows);
      out.modified_columns.add(column);
    }
  }
  return out;
}

std::vector<RowSet> Projection::modified_by_term(const Delta& in) const {
  std::vector<RowSet> modified(terms_.size());
  for (std::size_t index = 0; index < terms_.size(); ++index) {
    const Term& term = terms_[index];
    if (index < parent_->columns.size() && in.modified_columns.has(index)) {
      modified[index] = in.modified;
    }
    for (const std::size_t input : term.inputs) {
      modified[index].insert(term.distance == 0
                                 ? modified[input]
                                 : other_rows_->affected(modified[input], term.distance));
    }
  }
  return modified;
}

bool Projection::is_parallel(std::size_t rows) const {
  return settings().enable_parallel_select_and_update &&
         (settings().force_parallel_select_and_update ||
          rows >= static_cast<std::size_t>(settings().minimum_parallel_select_rows));
}

void Projection::refresh(const Term& term, const RowSet& modified, const RowSet& added,
                         Cells added_cells, Moment moment) {
  if (term.whole) {
    term.whole->replace(other_rows_->as_vector(terms_[term.inputs[0]].column, executor()));
  } else if (term.cached) {
    term.cached->fit_to(parent_->rows().size());
  } else if (modified.empty()) {
    compute(term, added, added_cells, moment);
  } else {
    compute(term, modified.unite(added), Cells::MaybeUsed, moment);
  }
}

void Projection::compute(const Term& term, const RowSet& keys, Cells cells, Moment moment) {
  const auto evaluate = [&](Keys run) {
    return term.formula->evaluate(run, Version::Current, moment);
  };
  const auto store = [&](Keys run) { term.stored->write(run, evaluate(run), cells); };
  if (term.runs_row_by_row) {
    for (const RowKey key : keys.keys()) {
      store(Keys::range(key, 1));
    }
    return;
  }
  if (term.is_serial || keys.empty() || !is_parallel(keys.size())) {
    for_each_run(keys, store);
    return;
  }
  // Threads evaluate, and one writes, which for whole blocks is handing over a pointer.
  struct Part {
    RowSet keys;
    std::vector<Chunk> values;
  };
  const Segments segments(
      keys, settings().force_parallel_select_and_update
                ? std::min(Segments::usual_rows, divide_up(keys.size(), forced_segments))
                : Segments::usual_rows);
  for (std::size_t first = 0; first < segments.size(); first += segments_per_wave) {
    std::vector<Part> parts(std::min(segments_per_wave, segments.size() - first));
    executor().run(parts.size(), [&](std::size_t index) {
      Part& part = parts[index];
      part.keys = segments[first + index];
      for_each_run(part.keys, [&](Keys run) { part.values.push_back(evaluate(run)); });
    });
    for (const Part& part : parts) {
      auto values = part.values.begin();
      for_each_run(part.keys, [&](Keys run) { term.stored->write(run, *values++, cells); });
    }
  }
}

void declare_selects(OperationKinds& kinds) {
  const auto declare = [&](const char* name, Projection::Options options) {
    const bool defaults_to_all = options.stores && !options.keeps_parent_columns;
    kinds.push_back({name,
                     {{"formulas", Parameter::Kind::Expressions, defaults_to_all}},
                     [options](const Request& request) {
                       Expressions formulas = request.arguments.expressions("formulas");
                       if (formulas.empty() && !options.keeps_parent_columns) {
                         formulas = request.parent->schema.names();
                       }
                       return std::make_unique<Projection>(request, formulas, options);
                     }});
  };
  declare("select", {.keeps_parent_columns = false, .stores = true});
  declare("update", {.keeps_parent_columns = true, .stores = true});
  declare("view", {.keeps_parent_columns = false, .stores = false});
  declare("update_view", {.keeps_parent_columns = true, .stores = false});
  declare("lazy_update", {.keeps_parent_columns = true, .stores = false, .caches = true});
}

} // namespace tickgraph
