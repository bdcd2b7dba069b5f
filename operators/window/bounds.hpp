#pragma once

#include "operators/window/tail.hpp"
#include "storage/row_set.hpp"

namespace tickgraph::window {

/// Finds, as rows are appended, which rows need a result and where their windows lie. It is all
/// that tells windows by ticks from windows by time.
class Bounds {
public:
  /// A window by time needs its `time` column.
  Bounds(Window window, const std::optional<TimeColumn>& time) : window_(window), time_(time) {}

  void reserve(std::size_t id_bound) { tracks_.resize(id_bound); }
  void forget(GroupId group) { tracks_[group] = {}; }
  /// Follows a shift, given the group's rows after it.
  void rekey(GroupId group, const RowSet& rows);

  /// `keys` and `times` go by slot. Appends need keys only if the window looks ahead.
  /// Threads may take different groups at once.
  Sweep sweep(std::span<const Run> runs, const RowKey* keys, const std::int64_t* times);

private:
  struct Mark {
    RowKey key;
    std::int64_t time;
  };

  struct Track {
    Position size = 0;
    /// The first row whose window may still gain rows.
    Position open = 0;
    /// No window that is yet to be found starts or ends before this one.
    Span reached{};
    Tail<Mark> marks{};
  };

  class Finder;

  void extend(Track& track, const Run& run, const RowKey* keys, const std::int64_t* times,
              Array<Mark>& scratch, Sweep& sweep) const;

  Window window_;
  std::optional<TimeColumn> time_;
  Array<Track> tracks_;
};

} // namespace tickgraph::window
