#pragma once

#include "operators/window/inputs.hpp"
#include "operators/window/output.hpp"
#include "storage/segments.hpp"

namespace tickgraph::window {

/// Appended rows, laid out group by group so that each group's state is visited once. A row's place
/// in that layout is its slot.
class Wave {
public:
  /// `groups` has the group of each row, and `counts` a zero for each group, as it has afterwards.
  /// Waves hand on their `buffers`, since fresh memory of that size costs as much as the work.
  Wave(RowSet rows, Array<GroupId> groups, Array<std::uint32_t>& counts,
       std::vector<Buffer>& buffers, Executor& executor);
  Wave(const Wave&) = delete;
  Wave& operator=(const Wave&) = delete;

  [[nodiscard]] std::span<const Run> runs() const { return runs_; }
  /// Memory for a long in each slot.
  [[nodiscard]] Buffer cells() const;
  /// The rows' keys by slot, as longs.
  [[nodiscard]] Chunk keys() const;
  /// The values by slot.
  [[nodiscard]] Chunk read(const Input& input) const;
  /// Stores a kernel's results, which go by slot.
  void write(const Chunk& results, Output& output, Cells cells) const;

private:
  [[nodiscard]] Chunk by_slot(Type type, const std::function<Chunk(Keys)>& read) const;
  /// Calls `visit(part, keys, slots)` for the rows of each part, with the parts side by side.
  void for_each_part(
      const std::function<void(std::size_t, Keys, std::span<const std::uint32_t>)>& visit) const;

  RowSet rows_;
  std::vector<Buffer>& buffers_;
  Executor& executor_;
  /// Cut for threads.
  std::vector<RowSet> parts_;
  /// In the order of the rows.
  Array<std::uint32_t> slots_;
  Array<Run> runs_;
};

} // namespace tickgraph::window
