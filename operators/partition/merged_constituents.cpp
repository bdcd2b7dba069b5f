#include "base/errors.hpp"
#include "operators/partition/partitions.hpp"
#include "operators/partition/slotted_columns.hpp"
#include "operators/row_key_bits.hpp"
#include "storage/redirected_column.hpp"
#include "storage/stacked_column.hpp"

#include <bit>

namespace tickgraph {
namespace {

using Id = KeyTable::Id;

/// Gives each key the next slot, so that keys come and go without moving any other's rows.
///
/// Constituents that only append lie by position, which packs their scattered rows. Others keep
/// their row keys, so that a change stays as small as it is, unless the keys are too wide for that.
class MergedConstituents final : public Operator {
public:
  MergedConstituents(const EnvironmentPtr& environment, TablePtr partitioned)
      : Operator(environment), partitioned_(std::move(partitioned)),
        partitions_(Partitions::of(*partitioned_)),
        appends_(partitions_.model->growth <= Growth::AppendOnly) {
    const TableData& model = *partitions_.model;
    std::vector<ColumnPtr> columns = model.columns;
    for (std::size_t index = 0; index < columns.size(); ++index) {
      if (partitions_.is_shared[index]) {
        columns[index] = std::make_shared<RedirectedColumn>(columns[index], inner_keys_);
      } else {
        slotted_.emplace_back(index, std::make_shared<SlottedColumn>(*columns[index], inner_keys_));
        columns[index] = slotted_.back().second;
      }
    }
    lay_out({.by_position = appends_});
    const Growth each = partitions_.growth_with_keys();
    define({model.schema, std::move(columns), nullptr,
            !partitioned_->is_ticking()  ? Growth::Static
            : each <= Growth::AppendOnly ? Growth::AddOnly
            : each == Growth::Blink      ? Growth::Blink
                                         : Growth::Any});
    // Its row keys follow the order in which keys came and grew.
    limit_reuse(each <= Growth::AppendOnly ? Reuse::Always : Reuse::WhileUnchanged);
  }

  [[nodiscard]] bool needs_end_cycle() const override {
    return is_laid_out_anew_ || !vacated_.empty() || !replaced_.empty();
  }

  void end_cycle() override {
    for (auto& [slot, rows] : replaced_) {
      inner_keys_->slots.now.items.at(slot).before = std::move(rows);
    }
    inner_keys_->slots.end_cycle(vacated_);
    for (const auto& [index, column] : slotted_) {
      column->slots.end_cycle(vacated_);
    }
    replaced_.clear();
    vacated_.clear();
    is_laid_out_anew_ = false;
  }

private:
  struct Seat {
    RowKey slot = 0;
    std::size_t size = 0;
  };

  struct Changes {
    RowSetBuilder removed;
    Shifts shifts;
    RowSetBuilder added;
    RowSetBuilder modified;
    ColumnSet modified_columns;
  };

  Delta step(const Step& step) override {
    const PartitionKeys& keys = *partitions_.keys;
    seats_.resize(partitions_.by_id.size());
    Changes changes;
    Delta out;
    if (step.is_first_load || !has_room(keys.arrived)) {
      const std::vector<Id> all = keys.in_order();
      lay_out(layout_for(all));
      out.removed = rows();
      seat(all, changes);
    } else {
      RowSetBuilder emptied;
      for (const Id id : keys.left) {
        vacated_.push_back(seats_[id].slot);
        emptied.add_all(rows_in(seats_[id]));
      }
      for (const Id id : partitions_.changed) {
        follow(partitions_.by_id[id], seats_[id], changes);
      }
      seat(keys.arrived, changes);
      out.removed = emptied.finish().unite(changes.removed.finish());
    }
    out.shifts = std::move(changes.shifts);
    out.added = changes.added.finish();
    out.modified = changes.modified.finish();
    out.modified_columns = std::move(changes.modified_columns);
    out.apply_to(rows());
    return out;
  }

  [[nodiscard]] const SlotLayout& layout() const { return inner_keys_->slots.now.layout; }
  [[nodiscard]] RowKey base_of(const Seat& seat) const { return seat.slot << layout().bits; }
  [[nodiscard]] RowKey slot_end() const { return (RowKey{1} << layout().bits) - 1; }

  [[nodiscard]] RowSet rows_in(const Seat& seat) const {
    const RowSet& all = table()->rows();
    return all.slice(all.rank(base_of(seat)), seat.size);
  }

  /// The bits that the widest of these constituents needs.
  [[nodiscard]] int bits_for(std::span<const Id> ids, bool by_position) const {
    std::uint64_t widest = 0;
    for (const Id id : ids) {
      const RowSet& rows = partitions_.by_id[id].table->rows();
      widest |= by_position || rows.empty() ? rows.size() : static_cast<std::uint64_t>(rows.last());
    }
    return static_cast<int>(std::bit_width(widest));
  }

  [[nodiscard]] bool has_room(std::span<const Id> arrived) const {
    const auto [bits, by_position] = layout();
    const auto slots = static_cast<std::uint64_t>(next_slot_) + arrived.size();
    return slots <= std::uint64_t{1} << (row_key_bits - bits) &&
           bits_for(arrived, by_position) <= bits &&
           bits_for(partitions_.changed, by_position) <= bits;
  }

  /// One in which constituents and their number can both grow to twice their size or more.
  [[nodiscard]] SlotLayout layout_for(std::span<const Id> ids) const {
    const int slot_bits = static_cast<int>(std::bit_width(ids.size())) + 1;
    const auto bits = [&](bool by_position) {
      return std::max(SlotLayout().bits, bits_for(ids, by_position) + 1);
    };
    const bool by_position = appends_ || bits(false) + slot_bits > row_key_bits;
    const bool must_stay = table()->growth == Growth::AddOnly && !table()->rows().empty();
    if (must_stay || bits(by_position) + slot_bits > row_key_bits) {
      fail(ErrorKind::InvalidArgument, "its {} constituents have grown too long to be merged",
           ids.size());
    }
    return {bits(by_position), by_position};
  }

  void lay_out(SlotLayout layout) {
    inner_keys_->slots.lay_out(layout);
    for (const auto& [index, column] : slotted_) {
      column->slots.lay_out(layout);
    }
    next_slot_ = 0;
    is_laid_out_anew_ = true;
  }

  void seat(std::span<const Id> ids, Changes& changes) {
    for (const Id id : ids) {
      const TableData& table = *partitions_.by_id[id].table;
      const Seat& seat = seats_[id] = {next_slot_++, table.rows().size()};
      for (const auto& [index, column] : slotted_) {
        column->slots.now.items[seat.slot] = table.columns[index];
      }
      if (layout().by_position) {
        inner_keys_->slots.now.items[seat.slot] = {
            table.tracked, appends_ ? std::nullopt : std::optional(table.rows())};
        add_positions(seat, 0, seat.size, changes.added);
      } else {
        add_moved(changes.added, table.rows(), base_of(seat));
      }
    }
  }

  void follow(const Partitions::Constituent& constituent, Seat& seat, Changes& changes) {
    const Delta& in = *constituent.delta;
    const RowSet& rows = constituent.table->rows();
    const std::size_t old_size = std::exchange(seat.size, rows.size());
    if (appends_) {
      add_positions(seat, old_size, seat.size, changes.added);
      return;
    }
    if (layout().by_position) {
      add_positions(seat, 0, old_size, changes.removed);
      add_positions(seat, 0, seat.size, changes.added);
      replaced_.emplace_back(seat.slot, rows);
      return;
    }
    add_moved(changes.removed, in.removed, base_of(seat));
    add_moved(changes.added, in.added, base_of(seat));
    add_moved(changes.modified, in.modified, base_of(seat));
    for (const Shift& shift : in.shifts.ranges()) {
      // A range may cover absent keys, and must not reach into the next slot with them.
      const RowKey last = std::min(shift.last, slot_end() - std::max<RowKey>(shift.distance, 0));
      const RowKey first = std::max(shift.first, -shift.distance);
      if (first <= last) {
        changes.shifts.add({base_of(seat) + first, base_of(seat) + last, shift.distance});
      }
    }
    for (std::size_t column = 0; !in.modified.empty() && column < table()->columns.size();
         ++column) {
      if (in.modified_columns.has(column)) {
        changes.modified_columns.add(column);
      }
    }
  }

  void add_positions(const Seat& seat, std::size_t first, std::size_t end,
                     RowSetBuilder& to) const {
    if (first < end) {
      to.add_range(base_of(seat) + static_cast<RowKey>(first), end - first);
    }
  }

  TablePtr partitioned_;
  const Partitions& partitions_;
  bool appends_;
  std::shared_ptr<SlottedKeys> inner_keys_ = std::make_shared<SlottedKeys>();
  std::vector<std::pair<std::size_t, std::shared_ptr<SlottedColumn>>> slotted_;
  /// By id.
  Array<Seat> seats_;
  RowKey next_slot_ = 0;

  // For the cycle in progress.
  bool is_laid_out_anew_ = false;
  std::vector<RowKey> vacated_;
  /// The slots whose rows were all replaced, with their constituents' rows.
  std::vector<std::pair<RowKey, RowSet>> replaced_;
};

} // namespace

OperatorPtr make_merged_constituents(const EnvironmentPtr& environment,
                                     const TablePtr& partitioned) {
  return std::make_unique<MergedConstituents>(environment, partitioned);
}

} // namespace tickgraph
