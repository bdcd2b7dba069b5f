#include "tests/harness/generator.hpp"

#include <algorithm>
#include <numeric>
#include <set>

namespace tickgraph::harness {

Generator::Generator(const Schema& schema, ScriptedKind kind, KeyLayout layout, std::size_t rows,
                     std::uint64_t seed)
    : kind_(kind), layout_(layout), target_rows_(rows), random_(seed),
      maker_(schema, random_.bits()),
      frame_{.schema = schema,
             .traits = {.blink = kind == ScriptedKind::Blink,
                        .append_only = kind == ScriptedKind::AppendOnly}} {}

std::optional<ScriptedChange> Generator::next() {
  ScriptedChange change;
  if (kind_ == ScriptedKind::Blink) {
    frame_.keys.clear();
    frame_.rows.clear();
  }
  const bool quiet = random_.one_in(10);
  if (quiet && random_.one_in(2)) {
    return {};
  }
  if (!quiet && kind_ == ScriptedKind::General && !frame_.keys.empty()) {
    if (random_.one_in(20)) {
      std::vector<std::size_t> all(frame_.keys.size());
      std::iota(all.begin(), all.end(), 0);
      remove(all, change);
    } else if (random_.one_in(2)) {
      remove(some_positions(frame_.keys.size() / 2 + 1), change);
    }
    if (!frame_.keys.empty() && random_.one_in(2)) {
      shift(change);
    }
    if (!frame_.keys.empty() && random_.one_in(2)) {
      modify(change);
    }
  }
  std::size_t count = 0;
  if (!quiet && (kind_ != ScriptedKind::General || !random_.one_in(3))) {
    const bool grows = kind_ != ScriptedKind::Blink && frame_.keys.size() < target_rows_;
    count = grows && random_.one_in(2) ? 1 + random_.below(target_rows_ * 2 / 3 + 1)
                                       : random_.any_scale(target_rows_ / (grows ? 4 : 2) + 1);
  }
  add(count, change);
  if (change.modified.empty()) {
    change.modified_rows = maker_.batch({});
  }
  return change;
}

/// Ascending: the first rows, the last ones, a run, or a scattering.
std::vector<std::size_t> Generator::some_positions(std::size_t most) {
  const std::size_t size = frame_.keys.size();
  std::vector<std::size_t> positions(random_.any_scale(most));
  if (random_.one_in(2)) {
    std::ranges::generate(positions, [&] { return random_.below(size); });
    std::ranges::sort(positions);
    positions.erase(std::unique(positions.begin(), positions.end()), positions.end());
  } else {
    const std::size_t room = size - positions.size();
    std::iota(positions.begin(), positions.end(),
              random_.pick<std::size_t>({0, room, random_.below(room + 1)}));
  }
  return positions;
}

void Generator::remove(const std::vector<std::size_t>& positions, ScriptedChange& change) {
  std::vector<RowKey> keys;
  std::vector<Row> rows;
  for (std::size_t position = 0; position < frame_.keys.size(); ++position) {
    if (std::ranges::binary_search(positions, position)) {
      change.removed.push_back(frame_.keys[position]);
    } else {
      keys.push_back(frame_.keys[position]);
      rows.push_back(std::move(frame_.rows[position]));
    }
  }
  frame_.keys = std::move(keys);
  frame_.rows = std::move(rows);
}

/// Cuts the rows into runs, and from left to right lets each stay, slide down or move up. A run
/// that was moved into must give way, so ranges often land where their neighbours were.
void Generator::shift(ScriptedChange& change) {
  std::vector<RowKey>& keys = frame_.keys;
  std::set<std::size_t> ends{keys.size()};
  for (std::size_t cuts = random_.below(7); cuts > 0; --cuts) {
    ends.insert(1 + random_.below(keys.size()));
  }
  // The lowest keys that the runs so far leave free.
  RowKey free_before = 0;
  RowKey free_after = 0;
  std::size_t begin = 0;
  for (const std::size_t end : ends) {
    const RowKey next = end < keys.size() ? keys[end] : keys.back() + 100;
    Shift range{keys[begin], keys[end - 1], 0};
    if (random_.one_in(3)) {
      range.first -= random_.between(0, range.first - free_before);
      range.last += random_.between(0, next - 1 - range.last);
    }
    const std::int64_t least = free_after - range.first;
    range.distance = std::max(least, random_.pick<std::int64_t>({0, 0, jump(), -jump(), least}));
    if (range.distance != 0) {
      change.shifts.push_back(range);
    }
    for (; begin < end; ++begin) {
      keys[begin] += range.distance;
    }
    free_before = range.last + 1;
    free_after = range.last + range.distance + 1;
  }
}

std::int64_t Generator::jump() {
  if (layout_ == KeyLayout::Dense || random_.one_in(3)) {
    return random_.between(1, 5);
  }
  if (layout_ == KeyLayout::Straddling) {
    return random_.pick<std::int64_t>({64, 4096}) + random_.between(-1, 1);
  }
  return static_cast<std::int64_t>(random_.any_scale(std::size_t{1} << 48));
}

void Generator::modify(ScriptedChange& change) {
  std::set<std::size_t> columns;
  for (std::size_t count = random_.any_scale(frame_.schema.size()); count > 0; --count) {
    columns.insert(random_.below(frame_.schema.size()));
  }
  for (const std::size_t column : columns) {
    change.modified_columns.push_back(frame_.schema[column].name);
  }
  std::vector<Row> rows;
  for (const std::size_t position : some_positions(frame_.keys.size())) {
    for (const std::size_t column : columns) {
      if (!random_.one_in(4)) {
        frame_.rows[position][column] = maker_.value(column);
      }
    }
    change.modified.push_back(frame_.keys[position]);
    rows.push_back(frame_.rows[position]);
  }
  change.modified_rows = maker_.batch(rows);
}

void Generator::add(std::size_t count, ScriptedChange& change) {
  change.added = free_keys(count, change.removed);
  std::vector<Row> added(change.added.size());
  std::ranges::generate(added, [&] { return maker_.row(); });
  change.added_rows = maker_.batch(added);

  std::vector<RowKey> keys;
  std::ranges::merge(frame_.keys, change.added, std::back_inserter(keys));
  std::vector<Row> rows;
  rows.reserve(keys.size());
  std::size_t taken = 0;
  for (const RowKey key : keys) {
    const bool is_new = taken < added.size() && change.added[taken] == key;
    rows.push_back(std::move(is_new ? added[taken++] : frame_.rows[rows.size() - taken]));
  }
  frame_.keys = std::move(keys);
  frame_.rows = std::move(rows);
}

std::vector<RowKey> Generator::free_keys(std::size_t count,
                                         const std::vector<RowKey>& just_removed) {
  std::set<RowKey> keys;
  const auto take = [&](RowKey key) {
    if (keys.size() < count && !std::ranges::binary_search(frame_.keys, key)) {
      keys.insert(key);
    }
  };
  if (random_.one_in(2)) {
    std::ranges::for_each(just_removed, take);
  }
  RowKey end = frame_.keys.empty() ? 0 : frame_.keys.back() + 1;
  while (keys.size() < count) {
    const bool flat = kind_ == ScriptedKind::AppendOnly && layout_ == KeyLayout::Dense;
    const std::int64_t stride = flat || !random_.one_in(3) ? 1 : random_.between(2, 4);
    const std::size_t wanted = keys.size() + 1 + random_.below(count - keys.size());
    for (RowKey key = flat ? end : start_of_run(end); keys.size() < wanted; key += stride) {
      take(key);
      end = std::max(end, key + 1);
    }
  }
  return {keys.begin(), keys.end()};
}

RowKey Generator::start_of_run(RowKey end) {
  const bool appends = kind_ == ScriptedKind::AppendOnly;
  const RowKey least = appends ? end : 0;
  if (random_.one_in(3)) {
    return end;
  }
  if (!appends && !frame_.keys.empty() && random_.one_in(2)) {
    return std::max(least, random_.pick(frame_.keys) - random_.between(0, 8));
  }
  if (layout_ == KeyLayout::Dense) {
    return random_.between(0, end + 20);
  }
  if (layout_ == KeyLayout::Straddling) {
    const auto unit = random_.pick<RowKey>({64, 4096});
    const RowKey boundary = (random_.between(least, end) / unit + 1) * unit;
    return std::max(least, boundary - random_.between(0, 4));
  }
  const RowKey top = RowKey{1} << 61;
  return appends ? end + random_.between(0, std::max(top - end, RowKey{0}) / 8)
                 : random_.between(0, top);
}

} // namespace tickgraph::harness
