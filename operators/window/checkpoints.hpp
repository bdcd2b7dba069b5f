#pragma once

#include "operators/keys/delta_splitter.hpp"
#include "operators/window/window.hpp"

#include <map>

namespace tickgraph::window {

/// Chooses the rows after which cumulative kernels save their state. A repair starts from the last
/// of them before a change, and can stop at one whose state comes out as it was.
class Checkpoints {
public:
  void reserve(std::size_t id_bound) { groups_.resize(id_bound); }
  /// All checkpoints are below this.
  [[nodiscard]] std::size_t bound() const { return bound_; }

  /// Follows the removals and the shifts.
  void follow(const GroupDelta& change);
  /// Adds the saves of a run that appends. `keys` go by slot.
  void plan_append(const Run& run, const RowKey* keys, Array<Save>& saves);
  /// Gives the run, from slot `keys.size()` on, that repairs at least `wanted` of the group's
  /// `rows`, and adds its keys and saves. Unless it reaches the group's end, its last save is to a
  /// checkpoint that was there before.
  std::pair<Run, Span> plan_repair(GroupId group, const RowSet& rows, Span wanted,
                                   Array<RowKey>& keys, Array<Save>& saves);

private:
  using ByRow =
      std::map<RowKey, Checkpoint, std::less<>, HeapAllocator<std::pair<const RowKey, Checkpoint>>>;

  struct Group {
    ByRow by_row;
    std::size_t appended_since_last = 0;
  };

  /// After the row in `slot`, which belongs before `next`.
  void add(ByRow& by_row, ByRow::iterator next, const RowKey* keys, std::size_t slot,
           Array<Save>& saves);

  Array<Group> groups_;
  Array<Checkpoint> free_;
  Checkpoint bound_ = 0;
};

} // namespace tickgraph::window
