#include "tests/harness/validator.hpp"

#include <algorithm>
#include <limits>

namespace tickgraph::harness {
namespace {

Observation observe(const Update& update, const Rows& table) {
  return {.is_first = update.is_first(),
          .step = update.step(),
          .removed = read(update.removed()),
          .shifts = {update.shifts().begin(), update.shifts().end()},
          .added = read(update.added()),
          .modified = read(update.modified()),
          .modified_previous = read(update.modified_previous()),
          .modified_columns = update.modified_columns(),
          .table = read(table)};
}

void check_shifts(const std::vector<Shift>& shifts) {
  const Shift* before = nullptr;
  for (const Shift& shift : shifts) {
    require(shift.first >= 0 && shift.first <= shift.last && shift.distance != 0,
            "the shift of {}..{} by {} is empty or moves nothing", shift.first, shift.last,
            shift.distance);
    require(shift.distance >= -shift.first &&
                shift.distance <= std::numeric_limits<RowKey>::max() - shift.last,
            "the shift of {}..{} by {} leaves the key space", shift.first, shift.last,
            shift.distance);
    require(before == nullptr || (before->last < shift.first &&
                                  before->last + before->distance < shift.first + shift.distance),
            "the shift of {}..{} by {} overlaps the one before", shift.first, shift.last,
            shift.distance);
    before = &shift;
  }
}

RowKey shifted(RowKey key, const std::vector<Shift>& shifts) {
  const auto shift = std::ranges::lower_bound(shifts, key, {}, &Shift::last);
  return shift != shifts.end() && shift->first <= key ? key + shift->distance : key;
}

bool has(const Frame& frame, RowKey key) { return std::ranges::binary_search(frame.keys, key); }

} // namespace

void Shadow::apply(const Observation& update) {
  check_form(update);
  check_shifts(update.shifts);
  check_traits(update);
  check_previous("removed rows", update.removed);
  check_previous("previous values", update.modified_previous);
  remove_shift_add(update);
  modify(update);
  require_equal("the table against its updates", update.table, frame_);
  last_step_ = update.step;
}

void Shadow::check_form(const Observation& update) const {
  require(!last_step_ || (update.step > *last_step_ && !update.is_first),
          "an update repeats or goes back, at step {}", update.step);
  require(!update.removed.keys.empty() || !update.shifts.empty() || !update.added.keys.empty() ||
              !update.modified.keys.empty(),
          "an update is empty");
  require(update.modified.keys.empty() == update.modified_columns.empty(),
          "modified rows and modified columns must come together");
  require(update.modified.keys.size() == update.modified_previous.keys.size(),
          "modified rows and their previous values differ in number");
  for (std::size_t row = 0; row < update.modified.keys.size(); ++row) {
    const RowKey key = update.modified.keys[row];
    const RowKey previous = update.modified_previous.keys[row];
    require(!has(update.added, key), "key {} is both added and modified", key);
    require(!has(update.removed, previous), "key {} is both removed and modified", previous);
    require(shifted(previous, update.shifts) == key, "modified key {} was not {} before the shifts",
            key, previous);
  }
}

void Shadow::check_traits(const Observation& update) const {
  const bool rows_stay_put = update.shifts.empty() && update.modified.keys.empty();
  if (frame_.traits.blink) {
    require(rows_stay_put && update.removed.keys == frame_.keys,
            "a blink table kept, shifted or modified a row");
  }
  if (frame_.traits.append_only) {
    require(rows_stay_put && update.removed.keys.empty() &&
                (frame_.keys.empty() || update.added.keys.front() > frame_.keys.back()),
            "an append-only table did more than append");
  }
}

void Shadow::check_previous(std::string_view what, const Frame& previous) const {
  for (std::size_t row = 0; row < previous.keys.size(); ++row) {
    const RowKey key = previous.keys[row];
    const Row& known = frame_.rows[position_of(what, key)];
    for (std::size_t column = 0; column < known.size(); ++column) {
      require_equal(what, key, frame_.schema[column], previous.rows[row][column], known[column]);
    }
  }
}

void Shadow::remove_shift_add(const Observation& update) {
  std::vector<RowKey> keys;
  std::vector<Row> rows;
  const auto append = [&](RowKey key, Row row) {
    require(keys.empty() || keys.back() < key,
            "a row is shifted or added onto another, or shifted past it, at key {}", key);
    keys.push_back(key);
    rows.push_back(std::move(row));
  };
  std::size_t added = 0;
  const auto add_up_to = [&](RowKey limit) {
    for (; added < update.added.keys.size() && update.added.keys[added] <= limit; ++added) {
      append(update.added.keys[added], update.added.rows[added]);
    }
  };
  for (std::size_t row = 0; row < frame_.keys.size(); ++row) {
    if (!has(update.removed, frame_.keys[row])) {
      const RowKey key = shifted(frame_.keys[row], update.shifts);
      add_up_to(key);
      append(key, std::move(frame_.rows[row]));
    }
  }
  add_up_to(std::numeric_limits<RowKey>::max());
  frame_.keys = std::move(keys);
  frame_.rows = std::move(rows);
}

void Shadow::modify(const Observation& update) {
  const std::vector<std::size_t> columns = indexes_of(frame_.schema, update.modified_columns);
  for (std::size_t row = 0; row < update.modified.keys.size(); ++row) {
    const RowKey key = update.modified.keys[row];
    Row& known = frame_.rows[position_of("modified rows", key)];
    const Row& now = update.modified.rows[row];
    for (const std::size_t column : columns) {
      known[column] = now[column];
    }
    for (std::size_t column = 0; column < known.size(); ++column) {
      require_equal("an unreported column", key, frame_.schema[column], now[column], known[column]);
    }
  }
}

std::size_t Shadow::position_of(std::string_view what, RowKey key) const {
  const auto found = std::ranges::lower_bound(frame_.keys, key);
  require(found != frame_.keys.end() && *found == key, "{}: there is no key {}", what, key);
  return found - frame_.keys.begin();
}

Validator::Validator(Table table, bool listens)
    : table_(std::move(table)), traits_{table_.is_blink(), table_.is_append_only()},
      shadow_(table_.schema(), traits_) {
  if (listens && table_.is_ticking()) {
    listener_ = table_.listen(
        [this](const Update& update) { shadow_.apply(observe(update, update.table())); },
        {.on_error = [this](const Error& error) { fault_ = error.what(); }});
  }
}

Validator::~Validator() {
  if (listener_) {
    listener_->stop();
  }
}

const Frame& Validator::verify() {
  if (fault_) {
    throw Fault(*fault_);
  }
  const Snapshot snapshot = table_.snapshot();
  frame_ = read(snapshot);
  frame_.traits = traits_;
  if (listener_) {
    require_equal("the snapshot against the updates", frame_, shadow_.frame());
  }
  // Some cycles run with no snapshot held, as only those write in place.
  const std::size_t phase = verified_++ % 6;
  if (phase == 2) {
    old_snapshot_ = snapshot;
    old_frame_ = frame_;
  } else if (phase == 5 && old_snapshot_) {
    require_equal("an old snapshot", read(*old_snapshot_), old_frame_);
    old_snapshot_.reset();
  }
  return frame_;
}

Follower::Follower(const Table& table)
    : shadow_(table.schema(), {}),
      listener_(table.listen(
          [this, table](const Update& update) {
            shadow_.apply(observe(update, update.read(table)));
          },
          {.on_error = [this](const Error& error) { fault_ = error.what(); },
           .reads = {table},
           .queue = queue_})) {}

const Frame& Follower::catch_up() {
  queue_.poll();
  if (fault_) {
    throw Fault(*fault_);
  }
  return shadow_.frame();
}

} // namespace tickgraph::harness
