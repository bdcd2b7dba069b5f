#pragma once

#include "operators/operator.hpp"
#include "operators/window/bounds.hpp"
#include "operators/window/checkpoints.hpp"
#include "operators/window/stretches.hpp"
#include "operators/window/wave.hpp"

namespace tickgraph::window {

/// Keeps the functions that share one window up to date.
///
/// Rows that come after the last of their group are appended: the kernels go on from their state,
/// and read no older row. Any other change is repaired first, by reading the rows around it again:
/// for cumulative functions, until their state is what it was before.
class Pass {
public:
  /// How a step may write.
  struct Writing {
    Cells added;
    Cells revised;
  };

  /// `outputs` must outlive it, and `time` is set if their window needs it.
  Pass(TablePtr parent, const std::vector<std::size_t>& by, const std::optional<TimeColumn>& time,
       std::vector<Output*> outputs, Executor& executor);

  void step(const Delta& in, Writing writing);

private:
  /// Rows laid out in runs, with what the functions read of them.
  struct Batch {
    std::span<const Run> runs;
    /// As longs. Appends have them only if they are needed.
    Chunk keys;
    /// One for each of `inputs_`.
    std::vector<Chunk> inputs;
    /// Null for repairs.
    const Wave* wave;
    std::span<Save> saves{};
  };

  /// Stretches that wait to be computed together.
  struct Repairs {
    Array<Run> runs;
    Array<RowKey> keys;
    /// The rows among them that are new to their groups.
    Array<RowKey> inserted;
    Array<Save> saves;
  };

  /// What is left to repair in a group under cumulative functions.
  struct Damage {
    GroupId group;
    /// The last comes first.
    Array<Span> places;
    /// The length of the next run, which grows while the state goes on differing.
    Position reach = 1;
  };

  std::size_t add_input(const Input& input);
  void reserve_groups();
  void forget(GroupId group);

  RowSet with_times(const RowSet& rows);
  Delta follow(const Delta& in);
  RowSet repair(Delta delta, bool values_modified);
  void plan_repairs(const GroupDelta& change, Repairs& repairs);
  /// Returns their saves.
  Array<Save> run_repairs(Repairs& repairs);
  void repair_cumulative(Repairs& repairs);
  void append(const RowSet& rows);
  void compute(const Batch& batch);

  TablePtr parent_;
  Executor& executor_;
  Window window_;
  std::vector<Output*> outputs_;
  /// The parent's columns that decide which group a row is in, if any, and those that are read.
  std::vector<std::size_t> placing_columns_;
  std::vector<std::size_t> value_columns_;
  /// Without repeats. The time comes first if the window goes by it.
  std::vector<Input> inputs_;
  /// For each output, indexes into `inputs_`.
  std::vector<std::vector<std::size_t>> inputs_of_;
  ColumnPtr times_;

  KeyTable keys_;
  /// The parent's rows that are in a group. They are tracked only if there can be repairs.
  std::shared_ptr<TrackedRows> members_;
  DeltaSplitter splitter_;
  Bounds bounds_;
  bool has_repairs_;
  Array<RowSet> group_rows_;
  /// Only if the window is cumulative, and there can be repairs.
  std::optional<Checkpoints> checkpoints_;
  Array<Damage> damages_;
  std::size_t live_groups_ = 0;
  Array<std::uint32_t> counts_;
  /// Of a blink table, the groups of this cycle.
  Array<GroupId> blinked_;
  Writing writing_{};
};

} // namespace tickgraph::window
