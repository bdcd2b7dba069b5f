#include "base/errors.hpp"
#include "operators/merge/merges.hpp"
#include "operators/row_key_bits.hpp"
#include "operators/slice/positions.hpp"
#include "storage/stacked_column.hpp"

namespace tickgraph {
namespace {

constexpr std::uint64_t all_keys = row_key_count;
/// A ticking input starts with more keys than a dense table can use, so most never shift.
constexpr std::uint64_t ticking_room = std::uint64_t{1} << 40;

std::uint64_t keys_used(const TableData& table) {
  return table.rows().empty() ? 0 : static_cast<std::uint64_t>(table.rows().last()) + 1;
}

RowSet moved_by(const RowSet& rows, RowKey distance) {
  if (distance == 0) {
    return rows;
  }
  RowSetBuilder moved;
  add_moved(moved, rows, distance);
  return moved.finish();
}

Growth growth_of(std::span<const MergeInput> inputs, std::uint64_t first_room) {
  const auto all = [](std::span<const MergeInput> some, auto holds) {
    return std::ranges::all_of(some, [&](const MergeInput& input) { return holds(*input.table); });
  };
  const auto leading = inputs.first(inputs.size() - 1);
  if (all(inputs, [](const TableData& table) { return table.growth == Growth::Blink; })) {
    return Growth::Blink;
  }
  if (!all(inputs, [](const TableData& table) { return only_adds(table.growth); })) {
    return Growth::Any;
  }
  if (all(leading, [](const TableData& table) { return !table.is_ticking(); })) {
    return inputs.back().table->growth;
  }
  const bool never_shifts = first_room == ticking_room && all(leading, [](const TableData& table) {
                              return !table.is_ticking() || table.has_dense_keys;
                            });
  return never_shifts ? Growth::AddOnly : Growth::Any;
}

/// `changed`, which are among `rows`, and the rows next to them.
RowSet with_neighbours(const RowSet& changed, const RowSet& rows) {
  const auto around = [&](std::size_t position, std::size_t count) {
    return position > 0 ? rows.slice(position - 1, count + 2) : rows.slice(0, count + 1);
  };
  const std::size_t first = rows.rank(changed.first());
  if (rows.rank(changed.last()) - first + 1 == changed.size()) {
    return around(first, changed.size());
  }
  RowSetBuilder wider;
  std::size_t next = 0;
  for (const RowKey key : changed.keys()) {
    const std::size_t position = rows.rank(key);
    for (next = std::max(next + 1, position) - 1; next < std::min(position + 2, rows.size());
         ++next) {
      wider.add(rows.at(next));
    }
  }
  return wider.finish();
}

/// Gives each input a range of row keys. One that outgrows its range shifts those after it.
class StackingMerge final : public Operator {
public:
  StackingMerge(const EnvironmentPtr& environment, std::vector<MergeInput> inputs,
                const std::vector<SortColumn>& sorted_by, std::uint64_t first_room)
      : Operator(environment), inputs_(std::move(inputs)) {
    bool dense = true;
    for (const auto& [table, own_columns, label] : inputs_) {
      dense = dense && table->has_dense_keys;
      // Whole blocks keep an input's blocks aligned, so that reading them copies nothing.
      rooms_.push_back(table->is_ticking() ? std::max(first_room, std::bit_ceil(keys_used(*table)))
                                           : divide_up(keys_used(*table), block_rows) * block_rows);
      if (!sorted_by.empty()) {
        orders_.emplace_back(table, sorted_by);
      }
    }
    stack_ = std::make_shared<Stack>(arranged());
    dense = dense && static_cast<std::uint64_t>(stack_->parts().back().first) < most_dense_keys;
    const Schema& schema = inputs_[0].table->schema;
    define(
        {schema, stacked_columns(schema, stack_), nullptr, growth_of(inputs_, first_room), dense});
    if (table()->growth == Growth::Blink) {
      // Its row keys, which formulas can read, depend on how far the inputs' have ever reached.
      limit_reuse(Reuse::WhileUnchanged);
    }
  }

  [[nodiscard]] bool needs_end_cycle() const override { return stack_->needs_end_cycle(); }
  void end_cycle() override { stack_->end_cycle(); }

private:
  Delta step(const Step& step) override {
    make_room(step);
    Delta out;
    RowSetBuilder removed;
    RowSetBuilder added;
    RowSetBuilder modified;
    const Delta unchanged;
    for (std::size_t index = 0; index < inputs_.size(); ++index) {
      const Delta& in = step.parents[index] ? *step.parents[index] : unchanged;
      const MergeInput& input = inputs_[index];
      const RowKey old_first = stack_->parts(Version::Previous)[index].first;
      const RowKey first = stack_->parts()[index].first;
      if (stack_->needs_end_cycle()) {
        const RowSet staying = input.table->rows().minus(in.added);
        if (first != old_first || !in.shifts.empty()) {
          const Shifts moves = shifts_between(moved_by(in.shifts.undo(staying), old_first),
                                              moved_by(staying, first));
          for (const Shift& shift : moves.ranges()) {
            out.shifts.add(shift);
          }
        }
      } else {
        follow_shifts(in.shifts, index, out.shifts);
      }
      add_moved(removed, in.removed, old_first);
      add_moved(added, in.added, first);
      add_moved(modified, in.modified, first);
      for (std::size_t column = 0; !in.modified.empty() && column < input.own_columns.size();
           ++column) {
        if (in.modified_columns.has(input.own_columns[column])) {
          out.modified_columns.add(column);
        }
      }
      if (!orders_.empty()) {
        check_order(index, in);
      }
    }
    out.removed = removed.finish();
    out.added = added.finish();
    out.modified = modified.finish();
    assert(out.shifts.empty() || !only_adds(table()->growth));
    out.apply_to(rows());
    return out;
  }

  /// Where the inputs lie with their present rooms. The last one gets all the keys that are left.
  std::vector<Stack::Part> arranged() {
    std::vector<Stack::Part> parts;
    parts.reserve(inputs_.size());
    std::uint64_t first = 0;
    for (std::size_t index = 0; index < inputs_.size(); ++index) {
      const MergeInput& input = inputs_[index];
      if (index + 1 == inputs_.size()) {
        rooms_[index] = std::max(all_keys - first, keys_used(*input.table));
      }
      if (first == all_keys || rooms_[index] > all_keys - first) {
        fail(ErrorKind::InvalidArgument,
             "the row keys of {} and of the tables before it take more than {} bits; flatten the "
             "tables first",
             input.label, row_key_bits);
      }
      parts.push_back({static_cast<RowKey>(first), input.table});
      first += rooms_[index];
    }
    return parts;
  }

  void make_room(const Step& step) {
    bool outgrown = false;
    for (std::size_t index = 0; index < inputs_.size(); ++index) {
      if (step.parents[index] && keys_used(*inputs_[index].table) > rooms_[index]) {
        rooms_[index] = std::bit_ceil(keys_used(*inputs_[index].table));
        outgrown = true;
      }
    }
    if (outgrown) {
      stack_->rearrange(arranged());
    }
  }

  /// An input's shifts may cover absent keys beyond its room, which belong to another input here.
  void follow_shifts(const Shifts& shifts, std::size_t index, Shifts& out) const {
    const RowKey offset = stack_->parts()[index].first;
    const auto highest = static_cast<RowKey>(rooms_[index] - 1);
    for (const Shift& shift : shifts.ranges()) {
      const RowKey first = std::max(shift.first, -shift.distance);
      const RowKey last = std::min(shift.last, highest - std::max(shift.distance, RowKey{0}));
      if (first <= last) {
        out.add({offset + first, offset + last, shift.distance});
      }
    }
  }

  /// The input was sorted before, so only the rows that changed can be out of place.
  void check_order(std::size_t index, const Delta& in) {
    const MergeInput& input = inputs_[index];
    SortKeys& order = orders_[index];
    const bool reorders = std::ranges::any_of(order.columns(), [&](const SortColumn& column) {
      return in.modified_columns.has(input.own_columns[column.index]);
    });
    const RowSet changed = reorders ? in.added.unite(in.modified) : in.added;
    if (changed.empty()) {
      return;
    }
    const RowSet& all = input.table->rows();
    const KeyWords keys = order.encode(with_neighbours(changed, all), Version::Current, executor());
    if (const std::size_t end = order.end_of_run(keys, 0); end < keys.size()) {
      fail_unsorted(input, order.columns(), all.rank(keys.row(end)));
    }
    order.end_batch(keys.size());
  }

  std::vector<MergeInput> inputs_;
  /// How many row keys each input has.
  std::vector<std::uint64_t> rooms_;
  /// One for each input, if they must be sorted.
  std::vector<SortKeys> orders_;
  std::shared_ptr<Stack> stack_;
};

} // namespace

OperatorPtr make_merge(const EnvironmentPtr& environment, std::vector<MergeInput> inputs,
                       const std::vector<SortColumn>& sorted_by) {
  return std::make_unique<StackingMerge>(environment, std::move(inputs), sorted_by, ticking_room);
}

OperatorPtr make_tight_merge(const EnvironmentPtr& environment, std::vector<MergeInput> inputs) {
  return std::make_unique<StackingMerge>(environment, std::move(inputs), std::vector<SortColumn>(),
                                         block_rows);
}

} // namespace tickgraph
