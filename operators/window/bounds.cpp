#include "operators/window/bounds.hpp"

#include "base/errors.hpp"

namespace tickgraph::window {

void TimeColumn::fail_backwards(std::int64_t from, std::int64_t to) const {
  fail(ErrorKind::Evaluation,
       "the time in column '{0}' runs backwards within a group, from {1} to {2}; sort by it "
       "first, as in sort(\"{0}\")",
       field.name, Value::from_cell(field.type, from).to_string(),
       Value::from_cell(field.type, to).to_string());
}

/// Searches the rows of one group. By ticks, a row's position stands for its time.
class Bounds::Finder {
public:
  Finder(Window window, std::span<const Mark> marks, Position first_mark, Position size)
      : window_(window), marks_(marks.data()), first_mark_(first_mark), size_(size) {}

  [[nodiscard]] const Mark& mark(Position row) const { return marks_[row - first_mark_]; }

  /// The first row whose time is at least that of `row` plus `offset`. It is not before `from`.
  [[nodiscard]] Position first_at(Position row, Time offset, Position from) const {
    if (window_.kind == Window::Kind::Ticks) {
      return std::clamp(row + static_cast<Position>(offset), from, size_);
    }
    const Time time = mark(row).time + offset;
    // A window mostly moves by a few rows.
    for (const Position near = std::min(size_, from + 8); from < near; ++from) {
      if (mark(from).time >= time) {
        return from;
      }
    }
    return std::ranges::lower_bound(&mark(from), &mark(size_), time, {},
                                    [](const Mark& mark) { return Time{mark.time}; }) -
           marks_ + first_mark_;
  }

  /// Appends the windows of `rows`, which lie no earlier than `last`, and returns the last one.
  Span add_windows(Span rows, Span last, Array<Span>& windows) const {
    const Finder self = *this;
    const auto count = static_cast<std::size_t>(rows.end - rows.first);
    windows.resize(windows.size() + count);
    Position row = rows.first;
    for (Span& window : std::span(windows).last(count)) {
      last.first = self.first_at(row, -Time{self.window_.before}, last.first);
      last.end = self.first_at(row, Time{self.window_.after} + 1, last.end);
      window = last;
      ++row;
    }
    return last;
  }

private:
  Window window_;
  const Mark* marks_;
  Position first_mark_;
  Position size_;
};

void Bounds::rekey(GroupId group, const RowSet& rows) {
  Track& track = tracks_[group];
  if (track.open == track.size) {
    return;
  }
  const auto open = static_cast<std::size_t>(track.size - track.open);
  auto mark = track.marks.items().last(open).begin();
  for (const RowKey key : rows.slice(rows.size() - open, open).keys()) {
    (mark++)->key = key;
  }
}

Sweep Bounds::sweep(std::span<const Run> runs, const RowKey* keys, const std::int64_t* times) {
  Sweep sweep{runs};
  sweep.parts.reserve(runs.size());
  if (window_.kind == Window::Kind::Cumulative) {
    for (const Run& run : runs) {
      sweep.parts.push_back({run.appends ? 0 : run.count, 0});
      if (!run.appends) {
        sweep.revised_keys.insert(sweep.revised_keys.end(), keys + run.first,
                                  keys + run.first + run.count);
      }
    }
    return sweep;
  }
  sweep.windows.reserve(runs.back().first + runs.back().count - runs.front().first);
  Array<Mark> scratch;
  Track spare;
  for (const Run& run : runs) {
    prefetch(group_ahead(tracks_, runs, run, 16));
    if (const Track* soon = group_ahead(tracks_, runs, run, 8);
        soon != nullptr && times != nullptr) {
      prefetch(soon->marks.next());
    }
    Track& track = run.group == Run::scratch ? spare : tracks_[run.group];
    if (!run.appends) {
      track = {};
    }
    extend(track, run, keys, times, scratch, sweep);
  }
  return sweep;
}

void Bounds::extend(Track& track, const Run& run, const RowKey* keys, const std::int64_t* times,
                    Array<Mark>& scratch, Sweep& sweep) const {
  const Position old_size = track.size;
  track.size += static_cast<Position>(run.count);
  const bool has_marks = window_.kind == Window::Kind::Time || window_.looks_ahead();
  const std::span<Mark> marks =
      has_marks ? track.marks.extend(run.count, scratch) : std::span<Mark>();
  for (std::size_t index = 0; has_marks && index < run.count; ++index) {
    const std::size_t at = marks.size() - run.count + index;
    marks[at] = {keys != nullptr ? keys[run.first + index] : no_row,
                 times != nullptr ? times[run.first + index] : 0};
    if (at > 0 && marks[at].time < marks[at - 1].time) [[unlikely]] {
      time_->fail_backwards(marks[at - 1].time, marks[at].time);
    }
  }
  const Finder finder(window_, marks, track.marks.first(), track.size);

  Span revised{};
  if (!run.appends) {
    revised = {run.wanted_first, run.wanted_end};
    sweep.revised_keys.insert(sweep.revised_keys.end(), keys + run.first + revised.first,
                              keys + run.first + revised.end);
  } else if (track.open < old_size) {
    // The earlier rows whose windows reach the first new row, and start by the last.
    revised.first = std::min(old_size, finder.first_at(old_size, -Time{window_.after}, track.open));
    revised.end = std::min(
        old_size, finder.first_at(track.size - 1, Time{window_.before} + 1, revised.first));
    for (Position row = revised.first; row < revised.end; ++row) {
      sweep.revised_keys.push_back(finder.mark(row).key); // NOLINT(*-vector-operation)
    }
  }
  Span last = finder.add_windows(revised, track.reached, sweep.windows);
  if (run.appends) {
    last = finder.add_windows({old_size, track.size}, last, sweep.windows);
  }

  // By time, the next row may have the time of the last.
  const Position next = window_.kind == Window::Kind::Time ? track.size - 1 : track.size;
  track.open =
      window_.looks_ahead() ? finder.first_at(next, -Time{window_.after}, track.open) : track.size;
  track.reached = {
      finder.first_at(std::min(track.open, next), -Time{window_.before}, track.reached.first),
      last.end};
  sweep.parts.push_back(
      {static_cast<std::size_t>(revised.end - revised.first), track.reached.first});
  track.reached.end = std::max(track.reached.end, track.reached.first);
  if (has_marks) {
    track.marks.keep_from(window_.kind == Window::Kind::Time
                              ? std::min({track.reached.first, track.open, next})
                              : track.open,
                          marks);
  }
}

} // namespace tickgraph::window
