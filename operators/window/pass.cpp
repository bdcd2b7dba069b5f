#include "operators/window/pass.hpp"

#include "storage/sorting.hpp"

#include <algorithm>

namespace tickgraph::window {
namespace {

/// A thread takes runs of about this many rows at a time.
constexpr std::size_t task_rows = 2 * block_rows;
/// Repairs wait until they have this many rows, which bounds their memory.
constexpr std::size_t repair_rows = 64 * block_rows;

/// A wave should bring each group enough rows to pay for fetching its state, and otherwise stay in
/// the cache.
std::size_t wave_rows(std::size_t groups) {
  return std::clamp(std::bit_ceil(256 * groups), 32 * block_rows, 512 * block_rows);
}

TablePtr with_rows(TableData table, std::shared_ptr<const TrackedRows> rows) {
  table.tracked = std::move(rows);
  return std::make_shared<const TableData>(std::move(table));
}

std::vector<std::span<const Run>> tasks_of(std::span<const Run> runs) {
  std::vector<std::span<const Run>> tasks;
  while (!runs.empty()) {
    const auto end = std::ranges::lower_bound(runs, runs[0].first + task_rows, {}, &Run::first);
    tasks.emplace_back(runs.begin(), end);
    runs = {end, runs.end()};
  }
  return tasks;
}

/// The new key of the last of `rows` that `change` leaves in its group, or `no_row`.
RowKey last_survivor(const GroupDelta& change, const RowSet& rows) {
  std::size_t end = rows.size();
  for (auto removed = change.removed.rbegin();
       removed != change.removed.rend() && *removed == rows.at(end - 1); ++removed) {
    --end;
  }
  const RowKey last = end > 0 ? rows.at(end - 1) : no_row;
  const bool moves = !change.moved_from.empty() && change.moved_from.back() == last;
  return moves ? change.moved_to.back() : last;
}

template <class T> const T* cells_or_null(const Chunk& chunk) {
  return chunk.size() > 0 ? chunk.cells<T>().data() : nullptr;
}

} // namespace

Pass::Pass(TablePtr parent, const std::vector<std::size_t>& by,
           const std::optional<TimeColumn>& time, std::vector<Output*> outputs, Executor& executor)
    : parent_(std::move(parent)), executor_(executor), window_(outputs[0]->function().window),
      outputs_(std::move(outputs)), placing_columns_(by), keys_(parent_->schema.fields_at(by)),
      members_(std::make_shared<TrackedRows>()),
      splitter_(with_rows(*parent_, members_), by, keys_), bounds_(window_, time),
      has_repairs_(parent_->growth == Growth::AddOnly || parent_->growth == Growth::Any) {
  if (window_.kind == Window::Kind::Cumulative && has_repairs_) {
    checkpoints_.emplace();
  }
  if (window_.kind == Window::Kind::Time) {
    times_ = parent_->columns[time->index];
    placing_columns_.push_back(time->index);
    add_input(Input::values(*parent_, time->index, Type::Long));
  }
  for (const Output* output : outputs_) {
    std::ranges::transform(output->function().inputs, std::back_inserter(inputs_of_.emplace_back()),
                           [this](const Input& input) { return add_input(input); });
  }
}

std::size_t Pass::add_input(const Input& input) {
  const auto same =
      std::ranges::find_if(inputs_, [&](const Input& other) { return other.is_same_as(input); });
  if (same != inputs_.end()) {
    return static_cast<std::size_t>(same - inputs_.begin());
  }
  std::ranges::copy(input.columns(), std::back_inserter(value_columns_));
  inputs_.push_back(input);
  return inputs_.size() - 1;
}

void Pass::step(const Delta& in, Writing writing) {
  const bool rows_move = in.modified_columns.has_any(placing_columns_);
  writing_ = {rows_move ? Cells::MaybeUsed : writing.added, writing.revised};
  append(has_repairs_ ? repair(follow(in), in.modified_columns.has_any(value_columns_))
                      : with_times(in.added));
  for (const GroupId group : std::exchange(blinked_, {})) {
    forget(group);
  }
  if (parent_->growth >= Growth::Blink) {
    keys_.sweep(live_groups_,
                [this](GroupId group) { return has_repairs_ && !group_rows_[group].empty(); });
  }
  if (rows_move) {
    // Such a row is written as a new one is, with no comparison.
    for (Output* output : outputs_) {
      output->note_changed(in.modified);
    }
  }
}

void Pass::reserve_groups() {
  const std::size_t bound = keys_.id_bound();
  if (bound == counts_.size()) {
    return;
  }
  counts_.resize(bound);
  group_rows_.resize(has_repairs_ ? bound : 0);
  bounds_.reserve(bound);
  if (checkpoints_) {
    checkpoints_->reserve(bound);
  }
  for (const Output* output : outputs_) {
    output->kernel().reserve(bound);
  }
}

void Pass::forget(GroupId group) {
  bounds_.forget(group);
  for (const Output* output : outputs_) {
    output->kernel().forget(group);
  }
}

/// Those of `rows` that belong to a group. The others get null.
RowSet Pass::with_times(const RowSet& rows) {
  if (!times_) {
    return rows;
  }
  RowSetBuilder builder;
  for_each_run(rows, [&](Keys keys) {
    const Chunk times = times_->read(keys, Version::Current);
    for (std::size_t row = 0; times.validity() != nullptr && row < keys.size(); ++row) {
      if (times.is_null(row)) {
        builder.add(keys[row]);
      }
    }
  });
  const RowSet timeless = builder.finish();
  for (Output* output : outputs_) {
    output->write_nulls(timeless, writing_.added);
  }
  return timeless.empty() ? rows : rows.minus(timeless);
}

/// The parent's delta as it concerns the members, which it leaves without the added rows.
Delta Pass::follow(const Delta& in) {
  RowSet& members = members_->current;
  Delta delta = follow_parent(in, members);
  delta.added = with_times(in.added);
  const bool rows_move = in.modified_columns.has_any(placing_columns_);
  if (!rows_move && !in.modified_columns.has_any(value_columns_)) {
    return delta;
  }
  delta.modified = members.intersect(in.modified);
  delta.modified_columns = in.modified_columns;
  if (rows_move && times_) {
    const RowSet timed = with_times(in.modified);
    const RowSet lost = delta.modified.minus(timed);
    delta.added.insert(timed.minus(delta.modified));
    delta.removed.insert(delta.shifts.undo(lost));
    delta.modified.remove(lost);
    members.remove(lost);
  }
  return delta;
}

/// Deals with all of `delta` but the rows that it appends to their groups, and returns those.
RowSet Pass::repair(Delta delta, bool values_modified) {
  RowSet& members = members_->current;
  const std::size_t inside = members.empty() ? 0 : delta.added.rank(members.last());
  RowSet appended = delta.added.slice(inside, delta.added.size() - inside);
  delta.added = delta.added.slice(0, inside);
  members.insert(delta.added);
  const std::span<const GroupDelta> changes =
      delta.empty() ? std::span<const GroupDelta>() : splitter_.split(delta);
  members.insert(appended);
  reserve_groups();

  Repairs repairs;
  Array<RowKey> last_in_group;
  for (GroupDelta change : changes) {
    const RowKey last = last_survivor(change, group_rows_[change.group]);
    const auto late = std::ranges::upper_bound(change.added, last);
    last_in_group.insert(last_in_group.end(), late, change.added.end());
    change.added = {change.added.begin(), late};
    change.modified = values_modified ? change.modified : std::span<const RowKey>();
    plan_repairs(change, repairs);
    if (repairs.keys.size() >= repair_rows) {
      run_repairs(repairs);
    }
  }
  repair_cumulative(repairs);
  run_repairs(repairs);
  for (const GroupDelta& change : changes) {
    if (!change.moved_to.empty()) {
      bounds_.rekey(change.group, group_rows_[change.group]);
    }
  }
  if (!last_in_group.empty()) {
    appended.insert(row_set_of_unsorted(last_in_group));
  }
  return appended;
}

void Pass::plan_repairs(const GroupDelta& change, Repairs& repairs) {
  RowSet& rows = group_rows_[change.group];
  Array<Span> places = apply_change(change, rows);
  if (checkpoints_) {
    checkpoints_->follow(change);
  }
  if (places.empty()) {
    return;
  }
  if (rows.empty()) {
    --live_groups_;
    forget(change.group);
    return;
  }
  repairs.inserted.insert(repairs.inserted.end(), change.added.begin(), change.added.end());
  if (checkpoints_) {
    std::ranges::reverse(places);
    damages_.push_back({change.group, std::move(places)});
    return;
  }
  for (const auto [wanted, read] : stretches_around(places, rows, window_, times_.get())) {
    const auto count = static_cast<std::size_t>(read.end - read.first);
    repairs.runs.push_back(
        {.group = static_cast<std::size_t>(read.end) == rows.size() ? change.group : Run::scratch,
         .first = repairs.keys.size(),
         .count = count,
         .appends = false,
         .wanted_first = wanted.first - read.first,
         .wanted_end = wanted.end - read.first});
    const Array<RowKey> keys = rows.slice(static_cast<std::size_t>(read.first), count).keys();
    repairs.keys.insert(repairs.keys.end(), keys.begin(), keys.end());
  }
}

/// In rounds, since only the kernels can tell how far a change reaches.
void Pass::repair_cumulative(Repairs& repairs) {
  struct Unfinished {
    Damage damage;
    Position end;
    std::size_t save;
  };
  while (!damages_.empty()) {
    Array<Unfinished> unfinished;
    for (; !damages_.empty() && repairs.keys.size() < repair_rows; damages_.pop_back()) {
      Damage& damage = damages_.back();
      const Span place = damage.places.back();
      const Position length =
          std::min<Position>(std::max(place.end - place.first, damage.reach), repair_rows);
      const auto [run, done] = checkpoints_->plan_repair(damage.group, group_rows_[damage.group],
                                                         {place.first, place.first + length},
                                                         repairs.keys, repairs.saves);
      repairs.runs.push_back(run);
      if (run.group == Run::scratch) {
        damage.reach = done.end - done.first;
        unfinished.push_back({std::move(damage), done.end, repairs.saves.size() - 1});
      }
    }
    const Array<Save> saves = run_repairs(repairs);
    for (auto& [damage, end, save] : unfinished) {
      Array<Span>& places = damage.places;
      while (!places.empty() && places.back().first < end && places.back().end <= end) {
        places.pop_back();
      }
      const bool goes_on = !places.empty() && places.back().first <= end;
      if (goes_on) {
        places.back().first = end;
      } else if (saves[save].differs) {
        places.push_back({end, end});
      }
      damage.reach = goes_on || saves[save].differs ? 2 * damage.reach : 1;
      if (!places.empty()) {
        damages_.push_back(std::move(damage));
      }
    }
  }
}

Array<Save> Pass::run_repairs(Repairs& repairs) {
  if (repairs.runs.empty()) {
    return {};
  }
  // A revision is compared with the row's cell, so a new row needs one.
  const RowSet inserted = row_set_of_unsorted(repairs.inserted);
  for (Output* output : outputs_) {
    output->write_nulls(inserted, writing_.added);
  }
  Batch batch{repairs.runs, Chunk(Type::Long, repairs.keys.size()), {}, nullptr, repairs.saves};
  std::ranges::copy(repairs.keys, batch.keys.mutable_cells<RowKey>().begin());
  batch.inputs.reserve(inputs_.size());
  for (const Input& input : inputs_) {
    std::vector<Chunk> parts;
    for_each_part(Keys(repairs.keys),
                  [&](Keys keys, std::size_t /*offset*/) { parts.push_back(input.read(keys)); });
    batch.inputs.push_back(Chunk::concat(input.type(), parts));
  }
  compute(batch);
  return std::exchange(repairs, {}).saves;
}

void Pass::append(const RowSet& rows) {
  std::vector<Buffer> buffers;
  for (std::size_t done = 0; done < rows.size();) {
    // Cutting at a block lets the columns adopt whole ones.
    const std::size_t size = wave_rows(keys_.size());
    RowSet part = rows.size() <= size ? rows : rows.slice(done, size - offset_of(rows.at(done)));
    done += part.size();
    Array<GroupId> groups = splitter_.groups_of(part, Version::Current);
    reserve_groups();
    const Wave wave(std::move(part), std::move(groups), counts_, buffers, executor_);

    Batch batch{
        wave.runs(), has_repairs_ || window_.looks_ahead() ? wave.keys() : Chunk(), {}, &wave};
    std::ranges::transform(inputs_, std::back_inserter(batch.inputs),
                           [&](const Input& input) { return wave.read(input); });
    Array<Save> saves;
    for (const Run& run : checkpoints_ ? wave.runs() : std::span<const Run>()) {
      checkpoints_->plan_append(run, batch.keys.cells<RowKey>().data(), saves);
    }
    batch.saves = saves;
    compute(batch);
    for (const Run& run : wave.runs()) {
      if (has_repairs_) {
        RowSet& group = group_rows_[run.group];
        live_groups_ += group.empty() ? 1 : 0;
        group.insert(RowSet::of(batch.keys.cells<RowKey>().subspan(run.first, run.count)));
      } else if (parent_->growth == Growth::Blink) {
        blinked_.push_back(run.group);
      }
    }
  }
}

void Pass::compute(const Batch& batch) {
  struct Computed {
    Sheet sheet;
    Results revised;
    Results fresh;
  };
  struct Task {
    Array<RowKey> revised_keys;
    /// One for each output.
    std::vector<Computed> computed;
  };

  const std::size_t size = batch.runs.back().first + batch.runs.back().count;
  std::vector<Sheet> fresh;
  std::vector<std::vector<Chunk>> inputs(outputs_.size());
  fresh.reserve(outputs_.size());
  // A dictionary takes entries from one thread only.
  bool parallel = size >= parallel_rows / 2;
  for (std::size_t index = 0; index < outputs_.size(); ++index) {
    outputs_[index]->kernel().reserve_checkpoints(checkpoints_ ? checkpoints_->bound() : 0);
    const Type type = outputs_[index]->kernel().type();
    fresh.push_back(batch.wave != nullptr ? Sheet(type, size, batch.wave->cells())
                                          : Sheet(type, 0));
    parallel = parallel && !type.is_coded();
    std::ranges::transform(inputs_of_[index], std::back_inserter(inputs[index]),
                           [&](std::size_t input) { return batch.inputs[input]; });
  }

  const std::vector<std::span<const Run>> runs = tasks_of(batch.runs);
  std::vector<Task> tasks(runs.size());
  executor_.run_if(parallel, tasks.size(), [&](std::size_t task) {
    Sweep sweep = bounds_.sweep(runs[task], cells_or_null<RowKey>(batch.keys),
                                times_ ? cells_or_null<std::int64_t>(batch.inputs[0]) : nullptr);
    sweep.saves = batch.saves;
    tasks[task].computed.reserve(outputs_.size());
    for (std::size_t index = 0; index < outputs_.size(); ++index) {
      Kernel& kernel = outputs_[index]->kernel();
      Computed& computed = tasks[task].computed.emplace_back(
          Computed{Sheet(kernel.type(), sweep.revised_keys.size()),
                   {},
                   fresh[index].results_from(runs[task][0].first)});
      computed.revised = computed.sheet.results_from(0);
      kernel.run(sweep, inputs[index], computed.revised, computed.fresh);
      computed.sheet.set_nulls(computed.revised);
    }
    tasks[task].revised_keys = std::move(sweep.revised_keys);
  });

  for (std::size_t index = 0; index < outputs_.size(); ++index) {
    Output& output = *outputs_[index];
    Chunk keys = batch.keys;
    for (const Task& task : tasks) {
      const Computed& computed = task.computed[index];
      output.revise(task.revised_keys, computed.sheet.chunk(), writing_.revised);
      for (const std::size_t slot : computed.revised.overflows) {
        output.note_overflow(task.revised_keys[slot]);
      }
      fresh[index].set_nulls(computed.fresh);
      for (const std::size_t slot : computed.fresh.overflows) {
        keys = keys.size() > 0 ? keys : batch.wave->keys();
        output.note_overflow(keys.cells<RowKey>()[slot]);
      }
    }
    if (batch.wave != nullptr) {
      batch.wave->write(fresh[index].chunk(), output, writing_.added);
    }
  }
}

} // namespace tickgraph::window
