#include "operators/aggregate/aggregate.hpp"

#include "storage/cells.hpp"
#include "storage/redirected_column.hpp"
#include "storage/segments.hpp"
#include "storage/sorting.hpp"

#include <algorithm>

namespace tickgraph {
namespace {

/// The rows in which two chunks of one type differ, or for which `also` holds.
template <class Also>
std::vector<std::uint32_t> differing_rows(const Chunk& a, const Chunk& b, Also also) {
  std::vector<std::uint32_t> rows;
  rows.reserve(a.size());
  visit_width(a.type(), [&]<class T>(T) {
    for (std::uint32_t row = 0; row < a.size(); ++row) {
      const bool same = a.is_null(row) || b.is_null(row) ? a.is_null(row) == b.is_null(row)
                        : a.type().is_coded()            ? a.text(row) == b.text(row)
                                                         : a.cells<T>()[row] == b.cells<T>()[row];
      if (!same || also(row)) {
        rows.push_back(row);
      }
    }
  });
  return rows;
}

} // namespace

Aggregate::Aggregate(const EnvironmentPtr& environment, TablePtr parent,
                     std::vector<std::size_t> key_columns, std::vector<AggregateOutput> outputs)
    : Operator(environment), parent_(std::move(parent)),
      rows_leave_(parent_->growth == Growth::Any), key_columns_(std::move(key_columns)),
      groups_(parent_->schema.fields_at(key_columns_)) {
  std::vector<Field> fields = parent_->schema.fields_at(key_columns_);
  std::vector<ColumnPtr> columns = add_columns(fields, !rows_leave_);
  for (AggregateOutput& given : outputs) {
    Output& output = outputs_.emplace_back(Output{std::move(given)});
    all_aggregators_.push_back(output.aggregator.get());
    output.first_column = fields.size();
    const auto add_stored = [&](Type type) {
      return output.stored.emplace_back(add_column(type, !rows_leave_));
    };
    const bool copies = output.picks_rows() && parent_->growth == Growth::Blink;
    const ColumnPtr results = copies ? nullptr : add_stored(output.aggregator->type());
    if (!output.picks_rows()) {
      columns.push_back(results);
    }
    for (const std::size_t column : output.picked_columns) {
      const ColumnPtr& source = parent_->columns[column];
      columns.push_back(copies ? ColumnPtr(add_stored(source->type()))
                               : std::make_shared<RedirectedColumn>(source, results));
    }
    for (const std::string& name : output.names) {
      fields.push_back({name, columns[fields.size()]->type()});
    }
  }
  // Otherwise its rows are in the order in which their keys came, or cover rows that are gone.
  limit_reuse(parent_->growth <= Growth::AppendOnly ? Reuse::Always : Reuse::WhileUnchanged);
  const Growth growth = !parent_->is_ticking()             ? Growth::Static
                        : outputs_.empty() && !rows_leave_ ? Growth::AppendOnly
                                                           : Growth::Any;
  define({std::move(fields), std::move(columns), nullptr, growth, !rows_leave_});
}

Delta Aggregate::step(const Step& step) {
  const Delta& in = *step.parents[0];
  first_created_row_ = groups_.next_row();
  RowSet replaced_rows;
  if (rows_leave_) {
    replaced_rows = follow_changes(in);
  } else {
    regroup(in.added, +1, all_aggregators_, false);
  }

  Delta out{.added = RowSet::range(first_created_row_, created_.size())};
  const Groups old_groups = settle_groups(out.removed);
  std::vector<RowSet> changed(outputs_.size());
  executor().run_if(
      old_groups.ids.size() + created_.size() >= parallel_rows / 4, outputs_.size() + 1,
      [&](std::size_t index) {
        if (index == outputs_.size()) {
          copy_keys();
          return;
        }
        Output& output = outputs_[index];
        const bool shows_modified = in.modified_columns.has_any(output.picked_columns);
        changed[index] = write_results(
            output, old_groups, shows_modified ? replaced_rows.unite(in.modified) : replaced_rows);
      });
  for (std::size_t index = 0; index < outputs_.size(); ++index) {
    out.modified.insert(changed[index]);
    for (std::size_t name = 0; !changed[index].empty() && name < outputs_[index].names.size();
         ++name) {
      out.modified_columns.add(outputs_[index].first_column + name);
    }
  }
  out.apply_to(rows());
  created_ = Array<GroupId>();
  key_rows_ = Array<RowKey>();
  groups_.forget_dead_keys();
  return out;
}

/// Takes back every row's old contribution before it adds any new one. Returns the parent's keys
/// that stand for another row than before.
RowSet Aggregate::follow_changes(const Delta& in) {
  const bool keys_modified = in.modified_columns.has_any(key_columns_);
  const RowSet regrouped = keys_modified ? in.modified : RowSet();
  const RowSet revalued = keys_modified ? RowSet() : in.modified;
  std::vector<Aggregator*> readers;
  std::vector<Aggregator*> pickers;
  bool shows_modified = false;
  for (const Output& output : outputs_) {
    if (output.picks_rows()) {
      pickers.push_back(output.aggregator.get());
      shows_modified = shows_modified || in.modified_columns.has_any(output.picked_columns);
    } else if (in.modified_columns.has_any(output.aggregator->inputs())) {
      readers.push_back(output.aggregator.get());
    }
  }
  const MovedRows moved = pickers.empty()
                              ? MovedRows()
                              : in.shifts.moved_to(in.moved(parent_->rows()).to.minus(regrouped));

  regroup(in.removed.unite(in.shifts.undo(regrouped)), -1, all_aggregators_, true);
  regroup(moved.from, -1, pickers, false);
  if (!readers.empty()) {
    regroup(in.shifts.undo(revalued), -1, readers, false);
  }
  regroup(in.added.unite(regrouped), +1, all_aggregators_, true);
  regroup(moved.to, +1, pickers, false);
  if (!readers.empty() || shows_modified) {
    regroup(revalued, +1, readers, false);
  }
  return pickers.empty() ? RowSet() : in.added.unite(in.moved(parent_->rows()).to);
}

/// The groups of one wave are found while the aggregators, each on its own, take the wave before.
/// So threads share the work, and yet each total adds its terms in row order.
void Aggregate::regroup(const RowSet& rows, int sign, std::span<Aggregator* const> aggregators,
                        bool counts) {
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
                            find_groups(next, sign, counts);
                          }
                          return;
                        }
                        aggregators[task - 1]->reserve(ready.id_bound);
                        const GroupId* groups = ready.groups.data();
                        for_each_run(ready.rows, [&](Keys keys) {
                          aggregators[task - 1]->apply({keys, {groups, keys.size()}, sign});
                          groups += keys.size();
                        });
                      });
    std::swap(ready, next);
  }
}

void Aggregate::find_groups(Wave& wave, int sign, bool counts) {
  wave.groups.resize(wave.rows.size());
  GroupId* ids = wave.groups.data();
  std::vector<Chunk> chunks(key_columns_.size());
  for_each_run(wave.rows, [&](Keys keys) {
    for (std::size_t index = 0; index < chunks.size(); ++index) {
      chunks[index] = parent_->columns[key_columns_[index]]->read(
          keys, sign > 0 ? Version::Current : Version::Previous);
    }
    groups_.find_or_add(chunks, keys.size(), ids);
    is_touched_.resize(groups_.id_bound());
    std::uint8_t* const is_touched = is_touched_.data();
    // Once every group is touched, only a new key gives anything to note.
    const bool all_touched = touched_.size() + created_.size() == groups_.id_bound();
    for (std::size_t row = 0; !all_touched && row < keys.size(); ++row) {
      const GroupId id = ids[row];
      if (is_touched[id] != 0) {
        continue;
      }
      is_touched[id] = 1;
      if (rows_leave_ ? groups_.row_of(id) != no_row : id < first_created_row_) {
        touched_.push_back(id);
      } else {
        groups_.add_row(id);
        created_.push_back(id);
        key_rows_.push_back(keys[row]);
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

/// Removes the touched groups that are empty, and returns the others that were there before.
Aggregate::Groups Aggregate::settle_groups(RowSet& removed) {
  for (const GroupId id : created_) {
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
    if (rows_leave_ && sizes_[touched_[index]] == 0) {
      emptied.add(groups_.remove_row(touched_[index]));
    } else {
      kept.ids.push_back(touched_[index]);
      kept.rows.push_back(rows[index]);
    }
  }
  touched_.clear();
  removed = emptied.finish();
  return kept;
}

void Aggregate::copy_keys() {
  for_each_part(Keys::range(first_created_row_, created_.size()), [&](Keys rows,
                                                                      std::size_t offset) {
    const Keys from = Keys::ascending(std::span(key_rows_).subspan(offset, rows.size()));
    for (std::size_t index = 0; index < key_columns_.size(); ++index) {
      stored()[index]->write(
          rows, parent_->columns[key_columns_[index]]->read(from, Version::Current), Cells::Unused);
    }
  });
}

/// Returns the old rows whose result changed. A picked row counts as changed if it is replaced.
RowSet Aggregate::write_results(Output& output, const Groups& old_groups,
                                const RowSet& replaced_rows) {
  const Aggregator& aggregator = *output.aggregator;
  const bool copies = output.picks_rows() && parent_->growth == Growth::Blink;
  RowSetBuilder changed;
  for_each_part(
      copies && output.picks_first ? Keys() : Keys::ascending(old_groups.rows),
      [&](Keys rows, std::size_t offset) {
        Chunk results = aggregator.results(std::span(old_groups.ids).subspan(offset, rows.size()));
        Array<RowKey> differing_keys;
        if (!copies) {
          const auto differing = differing_rows(
              results, output.stored[0]->read(rows, Version::Current), [&](std::size_t row) {
                return output.picks_rows() && replaced_rows.has_any(results.cells<RowKey>()[row],
                                                                    results.cells<RowKey>()[row]);
              });
          if (differing.size() < rows.size()) {
            differing_keys.resize(differing.size());
            std::ranges::transform(differing, differing_keys.begin(),
                                   [&](std::uint32_t row) { return rows[row]; });
            rows = Keys::ascending(differing_keys);
            results = results.take(differing);
          }
        }
        store(output, rows, results, Cells::MaybeUsed);
        for (std::size_t row = 0; row < rows.size(); ++row) {
          changed.add(rows[row]);
        }
      });
  for_each_part(
      Keys::range(first_created_row_, created_.size()), [&](Keys rows, std::size_t offset) {
        store(output, rows, aggregator.results(std::span(created_).subspan(offset, rows.size())),
              Cells::Unused);
      });
  return changed.finish();
}

void Aggregate::store(Output& output, Keys rows, const Chunk& results, Cells cells) {
  if (!output.picks_rows() || parent_->growth != Growth::Blink) {
    output.stored[0]->write(rows, results, cells);
    return;
  }
  for (std::size_t index = 0; index < output.stored.size(); ++index) {
    const ColumnSource& source = *parent_->columns[output.picked_columns[index]];
    output.stored[index]->write(rows, source.read(results.cells<RowKey>(), Version::Current),
                                cells);
  }
}

} // namespace tickgraph
