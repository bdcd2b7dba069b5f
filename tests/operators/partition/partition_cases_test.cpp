#include "tests/runtime/fixture.hpp"

namespace tickgraph::harness {
namespace {

/// Orders by id, so that keys can come and go.
struct Orders : ManualGraph {
  InputTable input =
      graph.input_table({{"Id", Type::Long}, {"Sym", Type::String}, {"Size", Type::Long}}, "Id");
  PartitionedTable by_sym = input.table().partition_by("Sym");

  void tick(const std::vector<Row>& added, const std::vector<Row>& removed = {}) {
    input.add(added);
    input.remove(removed);
    graph.step();
  }

  std::int64_t runs_of(const std::string& name) {
    const std::vector<TableStats> all = graph.table_stats();
    return std::ranges::find(all, name, &TableStats::name)->runs;
  }
};

Table total(const Table& table) { return table.agg_by({agg::sum("Size")}, "Sym"); }

} // namespace

TEST_CASE_FIXTURE(Orders, "a key that arrives is complete in that cycle, from one call") {
  int calls = 0;
  const Table totals = by_sym
                           .transform([&](const Table& table) {
                             ++calls;
                             return total(table);
                           })
                           .merge();
  tick({{1, "b", 5}, {2, "a", 1}, {3, "b", 2}});
  CHECK(text_of(totals) == "b 7, a 1");
  tick({{4, "c", 9}}, {{1}, {3}});
  CHECK(text_of(totals) == "a 1, c 9");
  tick({{5, "b", 3}});
  CHECK(text_of(totals) == "a 1, c 9, b 3");
  CHECK(text_of(by_sym.table()) == "a 1, c 2, b 3");
  CHECK(by_sym.key_columns() == std::vector<std::string>{"Sym"});
  CHECK(by_sym.constituent_sizes() == std::vector<std::size_t>{1, 1, 1});
  CHECK(calls == 1);
}

TEST_CASE_FIXTURE(Orders, "a constituent empties with its key, and goes on when that returns") {
  const PartitionedTable totals = by_sym.transform(total);
  CHECK(!totals.get_constituent({"a"}));
  tick({{1, "a", 5}, {2, {}, 6}, {3, "null", 7}});
  CHECK(text_of(totals.get_constituent({Value()}).value()) == "null 6");
  const Table doubled = totals.get_constituent({"a"}).value().update("Size = 2 * Size");
  tick({}, {{1}});
  CHECK(!totals.get_constituent({"a"}));
  CHECK(doubled.size() == 0);
  tick({{4, "a", 4}});
  CHECK(text_of(doubled) == "a 8");
}

TEST_CASE_FIXTURE(Orders, "a cycle runs only the keys that changed") {
  int rows_seen = 0;
  runtime.register_function(
      "seen", per_value([&](std::int64_t size) { return ++rows_seen, size; }, Purity::Impure));
  tick({{1, "a", 5}, {2, "b", 6}});
  const PartitionedTable counted =
      by_sym.transform([](const Table& table) { return table.tail(1).update("X = seen(Size)"); });
  const Table a = counted.get_constituent({"a"}).value().named("a");
  const Table b = counted.get_constituent({"b"}).value().named("b");
  tick({{3, "b", 7}});
  tick({{4, "c", 8}});
  CHECK(runs_of("a") == 0);
  CHECK(runs_of("b") == 1);
  CHECK(rows_seen == 4);
}

TEST_CASE_FIXTURE(Orders, "a failure reaches every constituent, and names its key") {
  tick({{1, "a", 5}, {2, "b", 6}});
  const PartitionedTable scaled = by_sym.transform(
      [](const Table& table) { return total(table).update("X = Size * 1000000000000"); });
  const Table quiet = scaled.get_constituent({"a"}).value();
  const Table merged = scaled.merge();
  std::string heard;
  const Listener listener = quiet.listen(
      [](const Update&) {}, {.on_error = [&](const Error& error) { heard = error.what(); }});
  tick({{3, "b", 1'000'000'000'000}});
  CHECK(heard.find("key 'b': ") != std::string::npos);
  check_error(ErrorKind::Evaluation, "key 'b': ", [&] { (void)merged.size(); });
  check_error(ErrorKind::Evaluation, "key 'b': ", [&] { (void)scaled.constituent_tables(); });
  CHECK(by_sym.merge().size() == 3);
}

TEST_CASE_FIXTURE(Orders, "a failure names its key also in a step that runs once for all keys") {
  const auto remainders = [&] {
    return by_sym
        .transform([](const Table& table) {
          return table.update("Less = Size - 1").update("X = 10 % Less");
        })
        .merge();
  };
  tick({{1, "a", 5}, {2, "b", 6}});
  {
    const Table merged = remainders();
    tick({{3, "a", 7}, {4, "b", 1}});
    check_error(ErrorKind::Evaluation, "key 'b': ", [&] { (void)merged.size(); });
  }
  check_error(ErrorKind::Evaluation, "key 'b': ", [&] { (void)remainders(); });
}

TEST_CASE_FIXTURE(Orders, "a key that arrives late has snapshots from that cycle on") {
  const InputTable trigger = graph.input_table({{"Stamp", Type::Long}});
  const auto snapshots = [&](const SnapshotWhenOptions& options) {
    return by_sym
        .transform(
            [&](const Table& table) { return table.snapshot_when(trigger.table(), options); })
        .merge()
        .view({"Sym", "Stamp"});
  };
  const Table history = snapshots({.history = true});
  const Table latest = snapshots({});
  const Table changes = snapshots({.incremental = true});
  trigger.add({{1}});
  tick({{1, "a", 5}});
  tick({{2, "b", 6}});
  CHECK(text_of(history) == "a 1");
  CHECK(text_of(latest) == "a 1");
  trigger.add({{2}});
  tick({{3, "c", 7}});
  CHECK(text_of(history) == "a 1, a 2, b 2, c 2");
  CHECK(text_of(latest) == "a 2, b 2, c 2");
  CHECK(text_of(changes) == "a 1, b 2, c 2");
}

TEST_CASE_FIXTURE(ManualGraph, "constituents fail with their source") {
  const InputTable input = graph.input_table(trade_schema);
  input.add({{"a", 1}});
  graph.step();
  const Table constituent =
      input.table().update("X = Size * Size").partition_by("Sym").constituent_tables().at(0);
  input.add({{"b", 1'000'000'000'000}});
  graph.step();
  check_error(ErrorKind::Evaluation, "Size * Size", [&] { (void)constituent.size(); });
}

TEST_CASE_FIXTURE(Orders, "misuse of a partitioned table is refused") {
  using enum ErrorKind;
  Table source = input.table();
  check_error(InvalidArgument, "partition_by: a blink table",
              [&] { (void)graph.publisher(trade_schema).table().partition_by("Sym"); });
  check_error(UnknownName, "did you mean 'Sym'", [&] { (void)source.partition_by("Syn"); });
  check_error(InvalidArgument, "gives no plain table",
              [&] { (void)source.apply({"partition_by", Value("Sym")}); });
  check_error(InvalidArgument, "1 key columns, not 2",
              [&] { (void)by_sym.get_constituent({"a", 1}); });
  check_error(TypeMismatch, "key column 'Sym'", [&] { (void)by_sym.get_constituent({1}); });

  const auto refuses = [&](ErrorKind kind, const char* words,
                           const std::function<Table(const Table&)>& function) {
    check_error(kind, words, [&] { (void)by_sym.transform(function); });
  };
  refuses(UnknownName, "where: ", [](const Table& table) { return table.where("Sise > 0"); });
  refuses(InvalidArgument, "made from its argument", [&](const Table&) { return source; });
  const char* stands = "stands for all constituents";
  refuses(InvalidArgument, stands, [](const Table& table) { return (void)table.size(), table; });
  refuses(InvalidArgument, stands,
          [](const Table& table) { return (void)table.snapshot(), table; });
  refuses(InvalidArgument, stands,
          [](const Table& table) { return (void)table.listen([](const Update&) {}), table; });
  refuses(InvalidArgument, stands,
          [](const Table& table) { return table.partition_by("Id").merge(); });
  refuses(InvalidArgument, "another transform", [&](const Table& outer) {
    return by_sym.transform([&](const Table&) { return outer.head(1); }).merge();
  });
}

TEST_CASE_FIXTURE(Orders, "equal transforms are shared, and others are not") {
  tick({{1, "a", 5}, {2, "a", 6}});
  const auto above = [&](int least) {
    return by_sym.transform(
        [&](const Table& table) { return table.where("Size > n", {{"n", least}}); });
  };
  const PartitionedTable first = above(5);
  CHECK(above(5).name() == first.name());
  CHECK(above(4).merge().size() == 2);
  CHECK(first.merge().size() == 1);
  CHECK(text_of(by_sym.transform(std::identity()).merge()) == "1 a 5, 2 a 6");
}

TEST_CASE_FIXTURE(Trades, "a scope frees partitions and hierarchies, except what it preserves") {
  tick({"a", 1});
  const MemoryStats before = runtime.memory();
  {
    LivenessScope outer;
    const auto opened = outer.open();
    std::optional<PartitionedTable> kept;
    std::optional<HierarchicalTable> dropped;
    {
      LivenessBlock block;
      kept = trades.partition_by("Sym").transform([&](const Table& table) {
        return table.natural_join(total(trades), "Sym", "All = Size");
      });
      dropped = trades.rollup({agg::sum("Size")}, "Sym");
      block.preserve(*kept);
    }
    tick({"b", 2});
    CHECK(text_of(kept->merge()) == "a 1 1, b 2 2");
    CHECK(kept->constituent_tables().size() == 2);
    check_error(ErrorKind::Liveness, "released", [&] { (void)dropped->snapshot(); });
  }
  CHECK(live() == std::vector<std::string>{"trades"});
  const MemoryStats after = runtime.memory();
  CHECK(after.actors == before.actors);
  CHECK(after.bytes - after.recycler_bytes < before.bytes - before.recycler_bytes + 1000);
}

TEST_CASE_FIXTURE(Orders, "a small constituent holds no whole blocks") {
  constexpr int keys = 1000;
  const Table merged =
      by_sym.transform([](const Table& table) { return table.view("Size").sum_by(); }).merge();
  for (int cycle = 1; cycle <= 2; ++cycle) {
    std::vector<Row> rows(keys);
    for (int id = 0; id < keys; ++id) {
      rows[id] = {id, std::to_string(id), cycle};
    }
    tick(rows);
  }
  CHECK(text_of(merged.sum_by()) == "2000");
  CHECK(runtime.memory().bytes < keys * block_rows * sizeof(std::int64_t) / 2);
}

TEST_CASE_FIXTURE(ManualGraph, "steps inside a transform wake without input") {
  const InputTable input = graph.input_table({{"Sym", Type::String}, {"Time", Type::Instant}});
  const PartitionedTable by_sym = input.table().partition_by("Sym");
  const Table recent =
      by_sym.transform([](const Table& table) { return table.keep_last("Time", 1s); }).merge();
  const Table fresh = by_sym.transform(&Table::add_only_to_blink).merge();
  input.add({{"a", Instant(50ms)}, {"b", Instant(550ms)}});
  graph.step();
  CHECK(fresh.is_blink());
  CHECK(fresh.size() == 2);
  for (int cycle = 0; cycle < 11; ++cycle) {
    graph.step();
  }
  CHECK(fresh.size() == 0);
  CHECK(text_of(recent.view("Sym")) == "b");
}

TEST_CASE_FIXTURE(Trades, "running totals and earlier rows stay within each constituent") {
  const Table merged = trades.partition_by("Sym")
                           .transform([](const Table& table) {
                             return table.update("Before = Size_[ii - 1]")
                                 .update_by({updateby::cum_sum("Sum = Size")});
                           })
                           .merge();
  for (const Row& row : std::vector<Row>{{"a", 1}, {"b", 2}, {"a", 4}}) {
    tick(row);
  }
  CHECK(text_of(merged) == "a 1 null 1, a 4 1 5, b 2 null 2");
}

TEST_CASE_FIXTURE(Orders, "ever-new keys hold flat memory in partitions and hierarchies") {
  const Table merged = by_sym.transform(total).merge();
  const HierarchicalTable rollup = input.table().rollup({agg::sum("Size")}, "Sym", true);
  const HierarchicalTable tree = input.table().tree("Id", "Size", true);
  std::array<std::size_t, 2> peaks{};
  constexpr int cycles = 1000;
  constexpr int alive = 100;
  for (int cycle = 0; cycle < cycles; ++cycle) {
    std::vector<Row> added(alive);
    std::vector<Row> removed(alive);
    for (int row = 0; row < alive; ++row) {
      const int id = alive * cycle + row;
      added[row] = {id + alive, fmt::format("order-{:09}", id), -id};
      removed[row] = {id};
    }
    tick(added, removed);
    std::size_t& peak = peaks[2 * cycle / cycles];
    peak = std::max(peak, runtime.memory().bytes);
  }
  CHECK(merged.size() == alive);
  CHECK(tree.snapshot().rows.size() == alive);
  CHECK(rollup.snapshot().rows.size() == 2 * alive + 1);
  CHECK(peaks[1] < peaks[0] * 5 / 4);
}

} // namespace tickgraph::harness
