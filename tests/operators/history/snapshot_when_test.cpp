#include "tests/operators/history/script.hpp"

#include <tickgraph/liveness.hpp>

namespace tickgraph::harness {
namespace {

using enum ErrorKind;

const Schema stamp_schema = {{"Stamp", Type::Long}};

/// A random source, and a trigger that fires in some of its cycles.
struct Triggered : Script {
  Triggered(std::uint64_t seed, std::size_t rows)
      : Script({"Name", "Price"}, seed, rows), random(seed) {
    step();
    step();
  }

  /// Queues none, one or two rows for the trigger, and returns their stamps.
  std::vector<Value> fire() {
    std::vector<Value> stamps(random.one_in(3) ? 1 + random.below(2) : 0);
    for (Value& stamp : stamps) {
      stamp = ++last_stamp;
      trigger.add({{stamp}});
    }
    return stamps;
  }

  [[nodiscard]] Table snapshots(const SnapshotWhenOptions& options) const {
    return source.table().snapshot_when(trigger.table(), options);
  }

  Random random;
  InputTable trigger = graph.input_table(stamp_schema);
  std::int64_t last_stamp = 0;
};

std::vector<Row> stamped(std::vector<Row> rows, const Value& stamp, bool first = false) {
  for (Row& row : rows) {
    row.insert(first ? row.begin() : row.end(), stamp);
  }
  return rows;
}

/// The stamps of the rows that `change` leaves untouched, under their new keys.
std::map<RowKey, Value> untouched(const std::map<RowKey, Value>& stamps,
                                  const ScriptedChange& change) {
  std::map<RowKey, Value> result;
  for (const auto& [key, stamp] : stamps) {
    const auto shift = std::ranges::lower_bound(change.shifts, key, {}, &Shift::last);
    const RowKey moved =
        shift != change.shifts.end() && shift->first <= key ? key + shift->distance : key;
    if (!std::ranges::binary_search(change.removed, key) &&
        !std::ranges::binary_search(change.modified, moved)) {
      result[moved] = stamp;
    }
  }
  return result;
}

void check_snapshots(std::uint64_t seed, std::size_t rows, int cycles) {
  Triggered script(seed, rows);
  const bool initial = script.random.one_in(2);
  Validator whole(script.snapshots({.initial = initial}));
  Validator incremental(script.snapshots({.initial = initial, .incremental = true}));
  Frame expected_whole{whole.table().schema()};
  Frame expected_incremental = expected_whole;
  std::map<RowKey, Value> stamps;
  std::vector<Value> fired(initial ? 1 : 0, Value::null(Type::Long));
  for (int cycle = 0; cycle < cycles; ++cycle) {
    if (!fired.empty()) {
      expected_whole.rows = expected_incremental.rows = stamped(script.frame().rows, fired.back());
      expected_incremental.keys = script.frame().keys;
      for (std::size_t row = 0; row < expected_incremental.rows.size(); ++row) {
        expected_incremental.rows[row].back() =
            stamps.try_emplace(expected_incremental.keys[row], fired.back()).first->second;
      }
    }
    require_equal("whole", whole.verify(), expected_whole);
    require_equal("incremental", incremental.verify(), expected_incremental);
    fired = script.fire();
    stamps = untouched(stamps, script.step());
    if (script.kind == ScriptedKind::Blink) {
      stamps.clear();
    }
  }
}

} // namespace

TEST_CASE("snapshots, whole and incremental, of every kind of table") {
  for_each_seed(24, [](std::uint64_t seed) { check_snapshots(seed, 150, 30); });
}

TEST_CASE("snapshots of more than a block") {
  for_each_seed(3, [](std::uint64_t seed) { check_snapshots(seed * 2, 9000, 8); });
}

TEST_CASE("a history has the source once for each row of the trigger") {
  for_each_seed(12, [](std::uint64_t seed) {
    Triggered script(seed, 60);
    std::vector<Value> fired = script.fire();
    script.step();
    Validator history(script.snapshots({.history = true}));
    require(history.table().is_append_only(), "the append-only mark is missing");
    Frame expected{history.table().schema()};
    for (int cycle = 0; cycle < 20; ++cycle) {
      for (const Value& stamp : fired) {
        std::ranges::copy(stamped(script.frame().rows, stamp, true),
                          std::back_inserter(expected.rows));
      }
      require_equal("history", history.verify(), expected);
      fired = script.fire();
      script.step();
    }
  });
}

TEST_CASE_FIXTURE(ManualGraph, "either the source or the trigger may be static") {
  const Table fixed = runtime.empty_table(2).update("X = ii");
  const InputTable ticking = graph.input_table(stamp_schema);
  const Table on_ticks = fixed.snapshot_when(ticking.table(), {.stamp_cols = "At = Stamp"});
  ticking.add({{7}, {8}});
  graph.step();
  CHECK(on_ticks.schema().names() == std::vector<std::string>{"X", "At"});
  CHECK(text_of(on_ticks) == "0 8, 1 8");
  CHECK(ticking.table().snapshot_when(fixed).size() == 0);
  CHECK(text_of(ticking.table().snapshot_when(fixed, {.initial = true})) == "7 1, 8 1");
  const Table history = ticking.table().snapshot_when(fixed, {.history = true});
  CHECK(text_of(history) == "0 7, 0 8, 1 7, 1 8");
  CHECK_FALSE(history.is_ticking());
}

TEST_CASE_FIXTURE(ManualGraph, "snapshot_when names what is wrong with its arguments") {
  const InputTable keyed = graph.input_table(stamp_schema, "Stamp");
  const Table rows = runtime.empty_table(1).update("X = 1");
  const auto refused = [&](const char* words, const Table& trigger,
                           const SnapshotWhenOptions& options) {
    check_error(InvalidArgument, words, [&] { (void)rows.snapshot_when(trigger, options); });
  };
  refused("stamp column 'X'", rows, {});
  refused("history cannot", keyed.table(), {.initial = true, .history = true});
  refused("history cannot", keyed.table(), {.incremental = true, .history = true});
  refused("blink_to_append_only", graph.publisher(stamp_schema).table(), {.history = true});

  const Table history = rows.snapshot_when(keyed.table(), {.history = true});
  keyed.add({{1}});
  graph.step();
  CHECK(text_of(history) == "1 1");
  keyed.remove({{1}});
  graph.step();
  check_error(InvalidArgument, "may only append", [&] { (void)history.snapshot(); });
}

TEST_CASE_FIXTURE(ManualGraph, "a preserved snapshot keeps its input alive, and then lets it go") {
  const InputTable source = graph.input_table({{"X", Type::Long}});
  const InputTable trigger = graph.input_table(stamp_schema);
  const std::size_t live = runtime.live_tables().size();
  LivenessScope outer;
  const Table snapshots = [&] {
    const auto opened = outer.open();
    LivenessBlock block;
    Table result = source.table().where("X > 0").snapshot_when(trigger.table());
    block.preserve(result);
    return result;
  }();
  source.add({{1}, {-1}});
  trigger.add({{5}});
  graph.step();
  CHECK(text_of(snapshots) == "1 5");
  outer.release();
  CHECK(runtime.live_tables().size() == live);
}

} // namespace tickgraph::harness
