#include "tests/runtime/fixture.hpp"

#include <future>

namespace tickgraph::harness {
namespace {

struct Keyed : ManualGraph {
  using ManualGraph::ManualGraph;

  InputTable input =
      graph.input_table({{"Id", Type::Long}, {"Sym", Type::String}, {"Day", Type::Int}}, "Id");
  Table table = input.table();

  void tick(const std::vector<Row>& rows) {
    input.add(rows);
    graph.step();
  }
};

Table thousand_rows(Runtime& runtime) {
  return runtime.empty_table(1000).update({"Sym = `s` + ii * 7 % 10", "Day = i % 3", "X = ii"});
}

} // namespace

TEST_CASE_FIXTURE(Keyed, "an index looks up empty, single and compound keys") {
  const DataIndex none = data_index(table, {});
  const DataIndex single = data_index(table, "Sym");
  const DataIndex compound = data_index(table, {"Sym", "Day"});
  CHECK(none.lookup({}) == null_row_key);
  tick({{1, "a", 1}, {2, nullptr, 1}, {3, "a", 2}});
  CHECK(text_of(single.table()) == "a [0, 2], null [1]");
  CHECK(none.lookup({}) == 0);
  CHECK((single.lookup({"a"}) == 0 && single.lookup({nullptr}) == 1 &&
         single.lookup({"b"}) == null_row_key));
  CHECK(compound.lookup({"a", 2}) == 2);

  const std::array chunks = {Chunk::of(Type::String, Row{"a", "a", nullptr}),
                             Chunk::of(Type::Int, Row{2, 3, 1})};
  std::vector<RowKey> rows;
  compound.lookup(chunks, rows);
  CHECK(rows == std::vector<RowKey>{2, null_row_key, 1});

  check_error(ErrorKind::InvalidArgument, "has 2 key columns",
              [&] { (void)compound.lookup({"a"}); });
  check_error(ErrorKind::TypeMismatch, "key column 'Day'",
              [&] { (void)compound.lookup({"a", "b"}); });
  check_error(ErrorKind::TypeMismatch, "its chunk is int",
              [&] { single.lookup({&chunks[1], 1}, rows); });
  check_error(ErrorKind::InvalidArgument, "takes no chunks", [&] { none.lookup({}, rows); });
}

TEST_CASE_FIXTURE(Keyed,
                  "an index has a previous state during a cycle, and knows when its keys changed") {
  tick({{1, "a", 1}});
  const DataIndex index = data_index(table, "Sym");
  std::vector<RowKey> seen;
  const Listener listener = index.table().listen([&](const Update&) {
    seen = {index.lookup({"a"}, true), index.lookup({"a"}), index.lookup({"b"}, true),
            index.lookup({"b"}), index.clock().is_updating};
  });
  tick({{1, "b", 1}});
  CHECK(seen == std::vector<RowKey>{0, null_row_key, null_row_key, 1, 1});
  CHECK(index.lookup({"a"}, true) == null_row_key);
  CHECK(index.last_state_change_step() == 2);
  tick({{2, "b", 1}});
  CHECK(index.last_state_change_step() == 2);
  CHECK((index.clock().step == 3 && !index.clock().is_updating));
  check_error(ErrorKind::InvalidArgument, "step 4 has not begun", [&] { index.await_step(4); });
  CHECK(!data_index(thousand_rows(runtime), "Sym").last_state_change_step());
}

TEST_CASE_FIXTURE(Keyed,
                  "tables with the same rows and columns share an index for as long as it lives") {
  tick({{1, "a", 5}});
  const Table renamed = table.rename_columns({"Day = Sym", "Sym = Day"});
  std::optional<DataIndex> kept;
  {
    const LivenessBlock block;
    kept = data_index(table, {"Sym", "Day"});
    const DataIndex shared = data_index(renamed, {"Sym", "Day"}, false);
    CHECK(text_of(shared.table()) == "5 a [0]");
    CHECK(shared.lookup({5, "a"}) == 0);
    CHECK(!has_data_index(table, "Sym"));
    CHECK(!has_data_index(table.where("Id > 0"), {"Sym", "Day"}));
  }
  CHECK(!has_data_index(table, {"Sym", "Day"}));
  check_error(ErrorKind::Liveness, "released", [&] { (void)kept.value().lookup({"a", 5}); });
  check_error(ErrorKind::UnknownName, "no data index",
              [&] { (void)data_index(table, "Sym", false); });
}

TEST_CASE("operations use an index unless their setting forbids it, and give the same rows") {
  using Query = std::function<Table(const Table&)>;
  const auto right = [](const Table& table) { return table.head(4).view({"Sym", "Y = X"}); };
  const std::vector<std::pair<std::string, Query>> queries = {
      {"useDataIndexForWhere=false", [](const Table& table) { return table.where("Sym == `s3`"); }},
      {"disableWherePushdownDataIndex=true",
       [](const Table& table) { return table.where("Sym > `s1`"); }},
      {"dataIndexForWhereThreshold=0",
       [](const Table& table) { return table.where({"X > 5", "Sym in `s1`, `s2`"}); }},
      {"dataIndexForWhereThreshold=0.01",
       [&](const Table& table) { return table.where_in(right(table), "Sym"); }},
      {"useDataIndexForWhere=false",
       [&](const Table& table) { return table.where_not_in(right(table), "Sym"); }},
      {"useDataIndexForAggregation=false", [](const Table& table) { return table.sum_by("Sym"); }},
      {"useDataIndexForJoins=false",
       [&](const Table& table) { return table.natural_join(right(table), "Sym"); }},
      {"useDataIndexForJoins=false",
       [&](const Table& table) { return table.aj(right(table), {"Sym", "X >= Y"}); }},
  };
  for (const auto& [setting, query] : queries) {
    std::vector<std::string> results;
    for (const bool is_allowed : {true, false}) {
      INFO(setting, " allowed: ", is_allowed);
      RuntimeOptions options;
      if (const std::size_t equals = setting.find('='); !is_allowed) {
        options.settings.set("QueryTable." + setting.substr(0, equals), setting.substr(equals + 1));
      }
      Runtime runtime(options);
      const Table table = thousand_rows(runtime);
      const DataIndex index = data_index(table, "Sym");
      results.push_back(text_of(query(table)));
      CHECK(index.uses() == (is_allowed ? 1 : 0));
    }
    CHECK(results[0] == results[1]);
  }
}

TEST_CASE("an index raises no error on a key that an earlier filter drops") {
  Runtime runtime;
  const Table table = thousand_rows(runtime);
  const DataIndex index = data_index(table, "Day");
  CHECK(table.where({"X % 3 != 0", "2 % Day == 0"}).size() == 666);
}

TEST_CASE("readers on other threads can tell which step an index answered for") {
  // In step n the only key is n, and has row n - 1.
  constexpr std::int64_t steps = 2000;
  Keyed keyed({.threads = 2});
  const DataIndex index = data_index(keyed.table, "Sym");
  const auto read = [&] {
    std::int64_t wrong = 0;
    for (std::int64_t step = 0; step < steps;) {
      step = index.clock().step;
      index.await_step(step);
      const RowKey row = index.lookup({std::to_string(step)});
      wrong += index.last_state_change_step() <= step && row != step - 1 ? 1 : 0;
    }
    return wrong;
  };
  std::array readers = {std::async(std::launch::async, read), std::async(std::launch::async, read)};
  for (std::int64_t step = 1; step <= steps; ++step) {
    keyed.tick({{1, std::to_string(step), 0}});
  }
  CHECK(readers[0].get() + readers[1].get() == 0);
}

} // namespace tickgraph::harness
