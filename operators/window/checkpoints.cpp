#include "operators/window/checkpoints.hpp"

namespace tickgraph::window {
namespace {

constexpr std::size_t checkpoint_rows = 64;

} // namespace

void Checkpoints::follow(const GroupDelta& change) {
  ByRow& by_row = groups_[change.group].by_row;
  if (by_row.empty()) {
    return;
  }
  for (const RowKey key : change.removed) {
    if (const auto gone = by_row.extract(key)) {
      free_.push_back(gone.mapped());
    }
  }
  // All leave before any returns, since one may move to the old key of another.
  Array<std::pair<RowKey, Checkpoint>> moved;
  for (std::size_t index = 0; index < change.moved_from.size(); ++index) {
    if (const auto old = by_row.extract(change.moved_from[index])) {
      moved.emplace_back(change.moved_to[index], old.mapped());
    }
  }
  by_row.insert(moved.begin(), moved.end());
}

void Checkpoints::plan_append(const Run& run, const RowKey* keys, Array<Save>& saves) {
  auto& [by_row, since_last] = groups_[run.group];
  for (std::size_t end = checkpoint_rows - since_last; end <= run.count; end += checkpoint_rows) {
    add(by_row, by_row.end(), keys, run.first + end - 1, saves);
  }
  since_last = (since_last + run.count) % checkpoint_rows;
}

std::pair<Run, Span> Checkpoints::plan_repair(GroupId group, const RowSet& rows, Span wanted,
                                              Array<RowKey>& keys, Array<Save>& saves) {
  ByRow& by_row = groups_[group].by_row;
  const auto from_position = [&](Position position) {
    return by_row.lower_bound(rows.at(std::min<std::size_t>(position, rows.size() - 1)));
  };
  auto next = from_position(wanted.first);
  const auto last = from_position(std::max(wanted.first, wanted.end - 1));
  const bool starts_anew = next == by_row.begin();
  const std::size_t first = starts_anew ? 0 : rows.rank(std::prev(next)->first) + 1;
  const std::size_t end = last == by_row.end() ? rows.size() : rows.rank(last->first) + 1;
  const Run run{.group = end == rows.size() ? group : Run::scratch,
                .first = keys.size(),
                .count = end - first,
                .appends = false,
                .restart = starts_anew ? no_checkpoint : std::prev(next)->second};
  const Array<RowKey> own_keys = rows.slice(first, run.count).keys();
  keys.insert(keys.end(), own_keys.begin(), own_keys.end());

  // Those on the way are spaced evenly again.
  for (; next != last; next = by_row.erase(next)) {
    free_.push_back(next->second);
  }
  for (std::size_t done = checkpoint_rows; done + checkpoint_rows / 2 < run.count;
       done += checkpoint_rows) {
    add(by_row, last, keys.data(), run.first + done - 1, saves);
  }
  if (last != by_row.end()) {
    saves.push_back({keys.size(), last->second});
  }
  return {run, {static_cast<Position>(first), static_cast<Position>(end)}};
}

void Checkpoints::add(ByRow& by_row, ByRow::iterator next, const RowKey* keys, std::size_t slot,
                      Array<Save>& saves) {
  if (free_.empty()) {
    free_.push_back(bound_++);
  }
  by_row.emplace_hint(next, keys[slot], free_.back());
  saves.push_back({slot + 1, free_.back()});
  free_.pop_back();
}

} // namespace tickgraph::window
