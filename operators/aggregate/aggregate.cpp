#include "operators/aggregate/aggregate.hpp"

#include "base/errors.hpp"
#include "operators/aggregate/group_error.hpp"
#include "operators/aggregate/picked_rows.hpp"
#include "operators/differing_rows.hpp"
#include "operators/keys/describe_key.hpp"
#include "storage/segments.hpp"
#include "storage/sorting.hpp"

#include <algorithm>
#include <numeric>

namespace tickgraph {
namespace {

template <class T, class Items>
Array<T> take(const Items& items, std::span<const std::uint32_t> indexes) {
  Array<T> taken(indexes.size());
  std::ranges::transform(indexes, taken.begin(), [&](std::uint32_t index) { return items[index]; });
  return taken;
}

} // namespace

Aggregate::Aggregate(const EnvironmentPtr& environment, TablePtr parent, Grouping grouping,
                     std::vector<AggregateOutput> outputs)
    : Operator(environment), parent_(std::move(parent)),
      rows_leave_(parent_->growth == Growth::Any), key_columns_(std::move(grouping.key_columns)),
      preserves_empty_(grouping.preserves_empty),
      initial_groups_(std::move(grouping.initial_groups)),
      groups_(parent_->schema.fields_at(key_columns_)) {
  std::vector<Field> fields = parent_->schema.fields_at(key_columns_);
  const bool dense = preserves_empty_ || (!rows_leave_ && !initial_groups_);
  std::vector<ColumnPtr> columns = add_columns(fields, dense);
  // In a transform, every key would go through the file for its own copy.
  const bool spares_files = !parent_->is_ticking() && environment->new_blocks == NewBlocks::Whole;
  std::vector<std::shared_ptr<PickedRows>> picks;
  picks.reserve(outputs.size());
  for (AggregateOutput& given : outputs) {
    Output& output = outputs_.emplace_back(Output{std::move(given)});
    all_aggregators_.push_back(output.aggregator.get());
    output.first_column = fields.size();
    const auto add_stored = [&](Type type) {
      return output.stored.emplace_back(add_column(type, dense));
    };
    output.copies = output.picks_rows() && parent_->growth == Growth::Blink;
    const ColumnPtr results = output.copies ? nullptr : add_stored(output.aggregator->type());
    if (!output.picks_rows()) {
      columns.push_back(results);
    } else if (spares_files) {
      picks.push_back(std::make_shared<PickedRows>(*output.aggregator, results));
    }
    for (const std::size_t column : output.picked_columns) {
      const ColumnPtr source =
          spares_files ? copied_once(parent_->columns[column], picks.back(), environment->recyclers)
                       : parent_->columns[column];
      columns.push_back(output.copies ? ColumnPtr(add_stored(source->type()))
                                      : output.aggregator->picked_from(source, results));
    }
    for (const std::string& name : output.names) {
      fields.push_back({name, columns[fields.size()]->type()});
    }
  }
  // Otherwise its rows are in the order in which their keys came, or cover rows that are gone.
  limit_reuse(parent_->growth <= Growth::AppendOnly ? Reuse::Always : Reuse::WhileUnchanged);
  if (initial_groups_ && initial_groups_->is_ticking()) {
    limit_reuse(Reuse::Never);
  }
  const Growth growth = !parent_->is_ticking()             ? Growth::Static
                        : outputs_.empty() && !rows_leave_ ? Growth::AppendOnly
                                                           : Growth::Any;
  define({std::move(fields), std::move(columns), nullptr, growth, dense});
  for (const auto& picked : picks) {
    picked->show_in(table()->tracked);
  }
}

bool Aggregate::needs_end_cycle() const {
  return Operator::needs_end_cycle() ||
         std::ranges::any_of(all_aggregators_, &Aggregator::needs_end_cycle);
}

void Aggregate::end_cycle() {
  Operator::end_cycle();
  std::ranges::for_each(all_aggregators_, &Aggregator::end_cycle);
}

Delta Aggregate::step(const Step& step) {
  if (!step.parents[0]) {
    return {};
  }
  const Delta& in = *step.parents[0];
  first_created_row_ = groups_.next_row();
  if (step.is_first_load) {
    add_initial_groups();
  }
  RowSet replaced_rows;
  if (rows_leave_) {
    replaced_rows = follow_changes(in);
  } else {
    regroup(in.added, +1, all_aggregators_, Cause::Membership);
  }

  Delta out{.added = RowSet::range(first_created_row_, created_.size())};
  if (!revealed_.rows.empty()) {
    Array<RowKey> revealed = revealed_.rows;
    out.added.insert(row_set_of_unsorted(revealed));
  }
  const Groups old_groups = settle_groups(out.removed);
  std::vector<Array<RowKey>> changed;
  try {
    changed = write_all(in, old_groups, replaced_rows);
  } catch (const GroupError& error) {
    if (key_columns_.empty()) {
      throw;
    }
    throw with_context("group " + key_of(error.group), error);
  }
  for (std::size_t index = 0; index < outputs_.size(); ++index) {
    if (out.modified.size() < old_groups.rows.size()) {
      out.modified.insert(RowSet::of(changed[index]));
    }
    for (std::size_t name = 0; !changed[index].empty() && name < outputs_[index].names.size();
         ++name) {
      out.modified_columns.add(outputs_[index].first_column + name);
    }
  }
  out.apply_to(rows());
  created_ = Array<GroupId>();
  key_rows_ = Array<RowKey>();
  revealed_ = {};
  revealing_rows_ = Array<RowKey>();
  groups_.forget_dead_keys();
  return out;
}

/// Writes the new keys and all results. Returns, for each output, the old rows that changed.
std::vector<Array<RowKey>> Aggregate::write_all(const Delta& in, const Groups& old_groups,
                                                const RowSet& replaced_rows) {
  std::vector<Array<RowKey>> changed(outputs_.size());
  executor().run_if(
      old_groups.ids.size() + created_.size() >= parallel_rows / 4, outputs_.size() + 1,
      [&](std::size_t index) {
        if (index == outputs_.size()) {
          copy_keys(*parent_, key_columns_, Keys::ascending(key_rows_),
                    Keys::range(groups_.next_row() - std::ssize(key_rows_), key_rows_.size()));
          copy_keys(*parent_, key_columns_, Keys(revealing_rows_), Keys(revealed_.rows));
          return;
        }
        Output& output = outputs_[index];
        output.aggregator->settle();
        const bool shows_modified = in.modified_columns.has_any(output.picked_columns);
        changed[index] = write_results(
            output, old_groups, shows_modified ? replaced_rows.unite(in.modified) : replaced_rows);
      });
  return changed;
}

/// The key of a group that is new in this cycle may not be stored yet.
std::string Aggregate::key_of(GroupId id) const {
  const RowKey row = groups_.row_of(id);
  if (const RowKey later = groups_.next_row() - row; later <= std::ssize(key_rows_)) {
    return describe_key(*parent_, key_columns_, key_rows_.end()[-later]);
  }
  if (const auto found = std::ranges::find(revealed_.ids, id); found != revealed_.ids.end()) {
    return describe_key(*parent_, key_columns_,
                        revealing_rows_.begin()[found - revealed_.ids.begin()]);
  }
  std::vector<std::size_t> own_columns(key_columns_.size());
  std::iota(own_columns.begin(), own_columns.end(), 0);
  return describe_key(*table(), own_columns, row);
}

void Aggregate::add_initial_groups() {
  Array<GroupId> ids;
  if (const TablePtr initial = std::exchange(initial_groups_, nullptr)) {
    const auto columns =
        initial->schema.indexes_of(Schema(parent_->schema.fields_at(key_columns_)).names());
    std::vector<Chunk> chunks(columns.size());
    Array<RowKey> key_rows;
    for_each_run(initial->rows(), [&](Keys keys) {
      std::ranges::transform(columns, chunks.begin(), [&](std::size_t column) {
        return initial->columns[column]->read(keys, Version::Current);
      });
      Array<GroupId> found(keys.size());
      groups_.find_or_add(chunks, keys.size(), found.data());
      for (std::size_t row = 0; row < keys.size(); ++row) {
        if (groups_.row_of(found[row]) == no_row) {
          groups_.add_row(found[row]);
          ids.push_back(found[row]);
          key_rows.push_back(keys[row]);
        }
      }
    });
    if (preserves_empty_) {
      copy_keys(*initial, columns, Keys::ascending(key_rows), Keys::range(0, ids.size()));
    }
  } else if (preserves_empty_ && key_columns_.empty()) {
    ids.resize(1);
    groups_.find_or_add({}, 1, ids.data());
    groups_.add_row(ids[0]);
  }
  is_touched_.resize(ids.size(), preserves_empty_ ? 1 : 0);
  for (Aggregator* aggregator : all_aggregators_) {
    aggregator->reserve(ids.size());
  }
  if (preserves_empty_) {
    created_ = std::move(ids);
  } else {
    first_created_row_ = reserved_rows_ = groups_.next_row();
  }
}

/// Takes back every row's old contribution before it adds any new one. Returns the parent's keys
/// that stand for another row than before.
RowSet Aggregate::follow_changes(const Delta& in) {
  const bool keys_modified = in.modified_columns.has_any(key_columns_);
  const RowSet regrouped = keys_modified ? in.modified : RowSet();
  std::vector<Aggregator*> readers;
  std::vector<Aggregator*> pickers;
  std::vector<Aggregator*> either;
  bool shows_modified = false;
  for (const Output& output : outputs_) {
    const bool reads = in.modified_columns.has_any(output.aggregator->inputs());
    if (reads) {
      readers.push_back(output.aggregator.get());
    }
    if (output.picks_rows()) {
      pickers.push_back(output.aggregator.get());
    }
    if (reads || output.picks_rows()) {
      either.push_back(output.aggregator.get());
    }
    shows_modified = shows_modified || reads || in.modified_columns.has_any(output.picked_columns);
  }
  const RowSet revalued = shows_modified && !keys_modified ? in.modified : RowSet();
  const RowSet all_moved = pickers.empty() ? RowSet() : in.moved(parent_->rows()).to;
  const RowSet moved = all_moved.minus(regrouped);

  struct Pass {
    RowSet rows;
    std::span<Aggregator* const> aggregators;
    Cause cause;
  };
  const Pass passes[] = {{moved.minus(revalued), pickers, Cause::Move},
                         {revalued.minus(moved), readers, Cause::Revalue},
                         {moved.intersect(revalued), either, Cause::MoveAndRevalue}};
  regroup(in.removed.unite(in.shifts.undo(regrouped)), -1, all_aggregators_, Cause::Membership);
  for (const Pass& pass : passes) {
    if (!pass.aggregators.empty() && !pass.rows.empty()) {
      regroup(in.shifts.undo(pass.rows), -1, pass.aggregators, pass.cause);
    }
  }
  regroup(in.added.unite(regrouped), +1, all_aggregators_, Cause::Membership);
  for (const Pass& pass : passes) {
    regroup(pass.rows, +1, pass.aggregators, pass.cause);
  }
  return pickers.empty() ? RowSet() : in.added.unite(all_moved);
}

/// The groups of one wave are found while the aggregators, each on its own, take the wave before.
/// So threads share the work, and yet each total adds its terms in row order.
void Aggregate::regroup(const RowSet& rows, int sign, std::span<Aggregator* const> aggregators,
                        Cause cause) {
  if (rows.empty()) {
    return;
  }
  const Segments segments(
      rows, std::clamp(std::bit_floor(rows.size() / 8), 2 * block_rows, 64 * block_rows));
  Wave ready;
  Wave next;
  for (std::size_t segment = 0; segment <= segments.size(); ++segment) {
    const bool more = segment < segments.size();
    executor().run_if(rows.size() >= parallel_rows / 4, segment == 0 ? 1 : aggregators.size() + 1,
                      [&](std::size_t task) {
                        if (task == 0) {
                          if (more) {
                            next.rows = segments[segment];
                            find_groups(next, sign, rows_leave_ && cause == Cause::Membership);
                          }
                          return;
                        }
                        aggregators[task - 1]->reserve(ready.id_bound);
                        const GroupId* groups = ready.groups.data();
                        for_each_run(ready.rows, [&](Keys keys) {
                          aggregators[task - 1]->apply({keys, {groups, keys.size()}, sign, cause});
                          groups += keys.size();
                        });
                      });
    std::swap(ready, next);
  }
}

void Aggregate::find_groups(Wave& wave, int sign, bool counts) {
  wave.groups.resize(wave.rows.size());
  GroupId* ids = wave.groups.data();
  for_each_run(wave.rows, [&](Keys keys) {
    groups_.find_or_add(key_reader_, keys, sign > 0 ? Version::Current : Version::Previous, ids);
    is_touched_.resize(groups_.id_bound());
    std::uint8_t* const is_touched = is_touched_.data();
    // Once every group is touched, only a new key gives anything to note.
    const bool all_touched = touched_.size() + created_.size() == groups_.id_bound();
    for (std::size_t row = 0; !all_touched && row < keys.size(); ++row) {
      if (is_touched[ids[row]] == 0) {
        is_touched[ids[row]] = 1;
        touch(ids[row], keys[row]);
      }
    }
    if (counts) {
      sizes_.resize(groups_.id_bound());
      for (const GroupId id : std::span(ids, keys.size())) {
        sizes_[id] += sign;
      }
    }
    ids += keys.size();
  });
  wave.id_bound = groups_.id_bound();
}

inline void Aggregate::touch(GroupId id, RowKey parent_row) {
  // The initial groups were the first to get both ids and rows.
  if (id < reserved_rows_ && !rows().has_any(id, id)) {
    revealed_.ids.push_back(id);
    revealed_.rows.push_back(id);
    revealing_rows_.push_back(parent_row);
  } else if (rows_leave_ ? groups_.row_of(id) != no_row : id < first_created_row_) {
    touched_.push_back(id);
  } else {
    groups_.add_row(id);
    created_.push_back(id);
    key_rows_.push_back(parent_row);
  }
}

/// Removes the touched groups that are empty, and returns the others that were there before.
Aggregate::Groups Aggregate::settle_groups(RowSet& removed) {
  for (const GroupId id : created_) {
    is_touched_[id] = 0;
  }
  for (const GroupId id : revealed_.ids) {
    is_touched_[id] = 0;
  }
  Array<RowKey> rows(touched_.size());
  for (std::size_t index = 0; index < rows.size(); ++index) {
    is_touched_[touched_[index]] = 0;
    // While no group leaves, ids and rows are given out alike.
    rows[index] = rows_leave_ ? groups_.row_of(touched_[index]) : touched_[index];
  }
  const std::array<const std::uint64_t*, 1> words = {
      reinterpret_cast<const std::uint64_t*>(rows.data())};
  Groups kept;
  kept.ids.reserve(rows.size());
  kept.rows.reserve(rows.size());
  RowSetBuilder emptied;
  for (const std::uint32_t index : sorted_order(words, rows.size(), executor())) {
    if (rows_leave_ && !preserves_empty_ && sizes_[touched_[index]] == 0) {
      emptied.add(rows[index] < reserved_rows_ ? rows[index] : groups_.remove_row(touched_[index]));
    } else {
      kept.ids.push_back(touched_[index]);
      kept.rows.push_back(rows[index]);
    }
  }
  touched_.clear();
  removed = emptied.finish();
  return kept;
}

void Aggregate::copy_keys(const TableData& source, std::span<const std::size_t> columns, Keys from,
                          Keys to) {
  for_each_part(to, [&](Keys rows, std::size_t offset) {
    for (std::size_t index = 0; index < columns.size(); ++index) {
      const ColumnSource& column = *source.columns[columns[index]];
      stored()[index]->write(rows, column.read(from.slice(offset, rows.size()), Version::Current),
                             Cells::Unused);
    }
  });
}

/// Returns the old rows whose result changed. A picked row counts as changed if it is replaced.
Array<RowKey> Aggregate::write_results(Output& output, const Groups& old_groups,
                                       const RowSet& replaced_rows) {
  Aggregator& aggregator = *output.aggregator;
  Array<RowKey> changed;
  for_each_part(Keys::ascending(old_groups.rows), [&](Keys rows, std::size_t offset) {
    const auto ids = std::span(old_groups.ids).subspan(offset, rows.size());
    std::optional<std::vector<std::uint32_t>> differing = aggregator.changed(ids);
    Chunk results;
    if (differing) {
      results = aggregator.results(take<GroupId>(ids, *differing));
    } else {
      results = aggregator.results(ids);
      differing = differing_rows(results,
                                 output.copies ? Chunk::repeat(Value::null(Type::Long), rows.size())
                                               : output.stored[0]->read(rows, Version::Current),
                                 [&](std::size_t row) {
                                   return output.picks_rows() && !results.is_null(row) &&
                                          replaced_rows.has_any(results.cells<RowKey>()[row],
                                                                results.cells<RowKey>()[row]);
                                 });
    }
    if (differing->empty()) {
      return;
    }
    Array<RowKey> differing_keys;
    if (differing->size() < rows.size()) {
      differing_keys = take<RowKey>(rows, *differing);
      rows = Keys::ascending(differing_keys);
      results = results.size() > rows.size() ? results.take(*differing) : results;
    }
    store(output, rows, results, Cells::MaybeUsed);
    const auto keys = differing_keys.empty()
                          ? std::span(old_groups.rows).subspan(offset, rows.size())
                          : std::span<const RowKey>(differing_keys);
    changed.insert(changed.end(), keys.begin(), keys.end());
  });
  const auto store_new = [&](Keys all, std::span<const GroupId> ids) {
    for_each_part(all, [&](Keys rows, std::size_t offset) {
      store(output, rows, aggregator.results(ids.subspan(offset, rows.size())), Cells::Unused);
    });
  };
  store_new(Keys(revealed_.rows), revealed_.ids);
  store_new(Keys::range(first_created_row_, created_.size()), created_);
  return changed;
}

void Aggregate::store(Output& output, Keys rows, const Chunk& results, Cells cells) {
  if (!output.copies) {
    output.stored[0]->write(rows, results, cells);
    return;
  }
  for (std::size_t index = 0; index < output.stored.size(); ++index) {
    const ColumnSource& source = *parent_->columns[output.picked_columns[index]];
    output.stored[index]->write(rows, read_rows(source, results, Version::Current), cells);
  }
}

} // namespace tickgraph
