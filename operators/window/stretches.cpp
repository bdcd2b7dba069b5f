#include "operators/window/stretches.hpp"

#include <algorithm>

namespace tickgraph::window {
namespace {

/// Measures distances among a group's rows. If a change has put its times out of order the answers
/// are merely near, and the sweep that follows reports it.
class Ruler {
public:
  Ruler(const RowSet& rows, const ColumnSource* times)
      : rows_(rows), times_(times), size_(static_cast<Position>(rows.size())) {}

  /// The first row within `distance` of `row`, which may be just outside the group.
  [[nodiscard]] Position first_within(Position row, std::int64_t distance) const {
    return row <= 0 ? 0 : row - steps(row, -1, row, distance);
  }

  /// The end of the rows within `distance` of `row`, which may be just outside the group.
  [[nodiscard]] Position end_within(Position row, std::int64_t distance) const {
    return row >= size_ - 1 ? size_ : row + steps(row, +1, size_ - 1 - row, distance) + 1;
  }

private:
  [[nodiscard]] Time time_at(Position row) const {
    const Keys key = Keys::range(rows_.at(static_cast<std::size_t>(row)), 1);
    return times_->read(key, Version::Current).cells<std::int64_t>()[0];
  }

  /// How many rows in that direction, of at most `limit`, lie within `distance`.
  [[nodiscard]] Position steps(Position row, int direction, Position limit,
                               std::int64_t distance) const {
    if (times_ == nullptr || distance < 0) {
      return std::clamp<Position>(distance, 0, limit);
    }
    const Time origin = time_at(row);
    Position within = 0;
    Position beyond = limit + 1;
    while (beyond - within > 1) {
      // It gallops, so that a short window costs little in a long group.
      const Position probe = std::min(8 * within + 1, (within + beyond) / 2);
      const bool is_within = (time_at(row + direction * probe) - origin) * direction <= distance;
      (is_within ? within : beyond) = probe;
    }
    return within;
  }

  const RowSet& rows_;
  const ColumnSource* times_;
  Position size_;
};

} // namespace

Array<Span> apply_change(const GroupDelta& change, RowSet& rows) {
  // A removal is placed by how many surviving rows precede it, since shifts blur its key.
  Array<Position> gaps(change.removed.size());
  for (std::size_t index = 0; index < gaps.size(); ++index) {
    gaps[index] = static_cast<Position>(rows.rank(change.removed[index]) - index);
  }
  change.apply_to(rows);

  Array<Span> places;
  const auto add = [&](Position first, Position length) {
    if (!places.empty() && first >= places.back().first && first <= places.back().end) {
      places.back().end = std::max(places.back().end, first + length);
    } else {
      places.push_back({first, first + length});
    }
  };
  auto gap = gaps.begin();
  Position added = 0;
  for (const RowKey key : change.added) {
    const auto position = static_cast<Position>(rows.rank(key));
    for (; gap != gaps.end() && *gap + added <= position; ++gap) {
      add(*gap + added, 0);
    }
    add(position, 1);
    ++added;
  }
  for (; gap != gaps.end(); ++gap) {
    add(*gap + added, 0);
  }
  for (const RowKey key : change.modified) {
    add(static_cast<Position>(rows.rank(key)), 1);
  }

  Array<Span> unmerged = std::exchange(places, {});
  std::ranges::sort(unmerged, {}, &Span::first);
  for (const Span place : unmerged) {
    add(place.first, place.end - place.first);
  }
  return places;
}

Array<Stretch> stretches_around(std::span<const Span> places, const RowSet& rows, Window window,
                                const ColumnSource* times) {
  const auto size = static_cast<Position>(rows.size());
  const Ruler ruler(rows, times);
  Array<Stretch> stretches;
  // The rows on either side of a place are unchanged, so their times bound the old and the new
  // times of the rows between them.
  const auto add = [&](Span place) {
    const Position end = ruler.end_within(place.end, window.before);
    if (stretches.empty() || place.first > stretches.back().read.end) {
      const Position first = ruler.first_within(place.first - 1, window.after);
      const Position read_first = ruler.first_within(first, window.before);
      if (stretches.empty() || read_first > stretches.back().read.end) {
        stretches.push_back({{first, end}, {read_first, end}});
      }
    }
    stretches.back().wanted.end = end;
    stretches.back().read.end = ruler.end_within(end - 1, window.after);
  };
  std::ranges::for_each(places, add);

  // Appends rest on the last windows, so a change that comes near them has them built again.
  const Position last_windows =
      ruler.first_within(ruler.first_within(size - 1, window.after), window.before);
  if (stretches.back().read.end >= last_windows) {
    stretches.back().read.end = size;
    while (stretches.size() > 1 && stretches[stretches.size() - 2].read.end >= last_windows) {
      stretches[stretches.size() - 2].wanted.end = stretches.back().wanted.end;
      stretches.pop_back();
      stretches.back().read.end = size;
    }
    stretches.back().read.first = std::min(stretches.back().read.first, last_windows);
  }
  return stretches;
}

} // namespace tickgraph::window
