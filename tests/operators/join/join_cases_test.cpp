#include "tests/harness/scripted_source.hpp"
#include "tests/runtime/fixture.hpp"

namespace tickgraph::harness {
namespace {

const Schema desk_schema = {{"Sym", Type::String}, {"Desk", Type::Int}};

/// Trades, and desks by a key of their own, so that a symbol can have any number.
struct Desks : Trades {
  InputTable desk_input = graph.input_table(desk_schema, "Desk");
  Table desks = desk_input.table();

  Table fixed(const Schema& schema, const std::vector<Row>& rows) {
    return runtime.new_table(Batch(schema, rows));
  }

  void assign(const Row& row) {
    desk_input.add({row});
    graph.step();
  }
};

} // namespace

TEST_CASE_FIXTURE(Desks, "a join names the columns that do not suit it") {
  check_error(ErrorKind::TypeMismatch, "left key 'Size' is long but the right key 'Desk' is int",
              [&] { (void)trades.natural_join(desks, "Size = Desk"); });
  check_error(ErrorKind::TypeMismatch, "'Sym' is string but the right key 'Desk' is int",
              [&] { (void)trades.where_in(desks, "Sym = Desk"); });
  check_error(ErrorKind::UnknownName, "the right table has no column 'Dsk'; did you mean 'Desk'",
              [&] { (void)trades.join(desks, "Sym", "Dsk"); });
  check_error(ErrorKind::UnknownName, "the left table has no column 'Desk'",
              [&] { (void)trades.exact_join(desks, "Desk"); });
  check_error(ErrorKind::InvalidArgument, "'Sym' cannot be added as 'Sym', because the left table",
              [&] { (void)trades.join(desks); });
  check_error(ErrorKind::InvalidArgument, "'Sym' cannot be added as 'X', because joins already",
              [&] { (void)trades.left_outer_join(desks, "Sym", {"X = Desk", "X = Sym"}); });
  check_error(ErrorKind::InvalidArgument, R"("Size >= Desk" is no exact match)",
              [&] { (void)trades.natural_join(desks, "Size >= Desk"); });
  check_error(ErrorKind::InvalidArgument, "reserve_bits must be from 0 to 61, not -1",
              [&] { (void)trades.join(desks, "Sym", {}, -1); });
}

TEST_CASE_FIXTURE(Desks, "a sorted table leaves row keys for a chain of joins") {
  assign({"a", 1});
  assign({"a", 2});
  input.add({{"a", 5}});
  graph.step();
  Table joined = trades.sort("Size");
  for (int count = 0; count < 5; ++count) {
    joined = joined.join(desks, "Sym", fmt::format("Desk{} = Desk", count));
  }
  CHECK(joined.size() == 32);
  assign({"a", 3});
  CHECK(joined.size() == 243);
}

TEST_CASE_FIXTURE(Desks, "a right key under another name is added too") {
  const Table renamed = desks.rename_columns("Key = Sym");
  CHECK(trades.natural_join(renamed, "Sym == Key").schema().names() ==
        std::vector<std::string>{"Sym", "Size", "Key", "Desk"});
}

TEST_CASE_FIXTURE(Desks, "a duplicate right key is an error only once a left row has it") {
  const Table twice = fixed(desk_schema, {{"a", 1}, {"b", 2}, {"b", 3}});
  const Table with_static = trades.natural_join(twice, "Sym");
  const Table with_ticking = trades.natural_join(desks, "Sym");
  desk_input.add({{"b", 2}, {"b", 3}});
  tick({"a", 10});
  CHECK(text_of(with_static) == "a 10 1");
  CHECK(text_of(with_ticking) == "a 10 null");
  tick({"b", 20});
  for (const Table& failed : {with_static, with_ticking}) {
    check_error(ErrorKind::Evaluation, R"(several rows for Sym = "b")", [&] { text_of(failed); });
  }
  check_error(ErrorKind::Evaluation, "several rows and 'on' is empty",
              [&] { (void)trades.natural_join(twice, {}, "Desk"); });
}

TEST_CASE_FIXTURE(Desks, "a later duplicate fails the table, unless it is gone within the cycle") {
  const Table joined = trades.natural_join(desks, "Sym");
  tick({"a", 10});
  assign({"a", 1});
  desk_input.add({{"a", 2}, {"z", 1}});
  graph.step();
  CHECK(text_of(joined) == "a 10 2");
  assign({"a", 3});
  check_error(ErrorKind::Evaluation, R"(several rows for Sym = "a")", [&] { text_of(joined); });
  CHECK(text_of(trades) == "a 10");
}

TEST_CASE_FIXTURE(Desks, "exact_join fails on a left row that has no match, or loses it") {
  const Table totals = fixed(trade_schema, {{"a", 1}});
  check_error(ErrorKind::Evaluation, "no row for Sym = null, Size = 1", [&] {
    (void)fixed(trade_schema, {{"a", 1}, {nullptr, 1}}).exact_join(totals, {"Sym", "Size"});
  });
  const Table joined = trades.exact_join(desks, "Sym");
  desk_input.add({{"a", 1}});
  tick({"a", 10});
  CHECK(text_of(joined) == "a 10 1");
  assign({"b", 1});
  check_error(ErrorKind::Evaluation, R"(no row for Sym = "a")", [&] { text_of(joined); });
}

TEST_CASE_FIXTURE(Desks, "joins with a static right table stay append-only") {
  const Table right = fixed(desk_schema, {{"a", 1}});
  for (const Table& table : {trades.natural_join(right, "Sym"), trades.join(right, "Sym"),
                             trades.where_not_in(right, "Sym")}) {
    CHECK(table.is_append_only());
  }
  CHECK_FALSE(trades.natural_join(desks, "Sym").is_append_only());
}

TEST_CASE_FIXTURE(Desks, "a right change modifies only the left rows and columns that show it") {
  input.add({{"a", 1}, {"b", 2}, {"a", 3}});
  desk_input.add({{"a", 10}, {"b", 20}});
  graph.step();
  std::size_t modified = 0;
  std::vector<std::string> columns;
  const Table joined = trades.natural_join(desks.sort("Desk"), "Sym");
  const Listener listener = joined.listen([&](const Update& update) {
    modified += update.modified().size();
    columns = update.modified_columns();
  });
  // Enough rows between the two to shift them.
  for (int desk = 100; desk > -5000; desk -= 1) {
    desk_input.add(
        {{"other" + std::to_string(desk), desk == 10 || desk == 20 ? 500 + desk : desk}});
  }
  graph.step();
  CHECK(modified == 0);
  assign({"c", 20});
  CHECK(modified == 1);
  CHECK(columns == std::vector<std::string>{"Desk"});
}

TEST_CASE_FIXTURE(Desks, "a static table joins to any graph, but two graphs do not join") {
  const UpdateGraph other = runtime.graph("other", {.clock = Clock::Manual});
  const InputTable elsewhere = other.input_table(desk_schema);
  tick({"a", 10});
  const Table copy = runtime.new_table(trades.snapshot().batch());
  const Table joined = copy.natural_join(elsewhere.table(), "Sym");
  elsewhere.add({{"a", 1}});
  graph.step();
  CHECK(text_of(joined) == "a 10 null");
  other.step();
  CHECK(text_of(joined) == "a 10 1");
  for (const char* name : {"graph 'main'", "graph 'other'", "mirror"}) {
    check_error(ErrorKind::GraphConflict, name,
                [&] { (void)trades.natural_join(elsewhere.table(), "Sym"); });
  }
}

TEST_CASE_FIXTURE(Desks, "a join is memoized by both its parents") {
  const Table joined = trades.natural_join(desks, "Sym");
  CHECK(is_same(joined, trades.natural_join(desks, "Sym")));
  CHECK_FALSE(is_same(joined, trades.natural_join(desks.head(1), "Sym")));
  CHECK_FALSE(is_same(joined, trades.head(1).natural_join(desks, "Sym")));
  CHECK_FALSE(is_same(joined, trades.natural_join(desks, "Sym", {}, NaturalJoinType::LastMatch)));
  CHECK(text_of(trades.natural_join(fixed(desk_schema, {{"a", 1}}), "Sym")).empty());
  tick({"a", 10});
  CHECK(text_of(trades.natural_join(fixed(desk_schema, {{"a", 2}}), "Sym")) == "a 10 2");
}

TEST_CASE_FIXTURE(Desks, "a join that cannot fit fails with its sizes") {
  const Table million = runtime.empty_table(1'000'000);
  check_error(ErrorKind::OutOfMemory,
              "joining 1000000 left rows to 1000000 right rows on no key gives 1000000000000 rows",
              [&] { (void)million.join(million); });

  const Table joined = million.join(trades);
  const std::vector<std::int64_t> sizes(1'000'000);
  input.add(Batch({Column("Sym", std::vector<std::string>(sizes.size())), Column("Size", sizes)}));
  graph.step();
  check_error(ErrorKind::OutOfMemory, "gives 1000000000000 rows", [&] { (void)joined.size(); });
  CHECK(trades.size() == sizes.size());
}

TEST_CASE_FIXTURE(Desks, "pairs give up reserved bits to wide left keys, and fail without any") {
  const ScriptedSource wide(graph, trade_schema, ScriptedKind::General);
  const Table joined = wide.table().join(desks, "Sym");
  ScriptedChange change;
  change.added = {RowKey{1} << 59};
  change.added_rows = Batch(trade_schema, {{"a", 10}});
  wide.apply(change);
  desk_input.add({{"a", 1}, {"a", 2}});
  graph.step();
  CHECK(text_of(joined) == "a 10 1, a 10 2");
  assign({"a", 3});
  check_error(ErrorKind::OutOfMemory, "keys take 60 bits, and a key with 3 right rows takes 2 more",
              [&] { text_of(joined); });
  check_error(ErrorKind::OutOfMemory, "a smaller reserve_bits", [&] { text_of(joined); });
}

TEST_CASE_FIXTURE(Desks, "a full outer join leaves key bits for later operations") {
  const Table still =
      fixed(trade_schema, {{"a", 1}}).full_outer_join(fixed(desk_schema, {{"z", 7}}), "Sym");
  CHECK(text_of(merge({still, still})) == "a 1 null, z null 7, a 1 null, z null 7");
  CHECK(text_of(still.view({"Sym", "V = vec(1, 2)"}).ungroup()) == "a 1, a 2, z 1, z 2");

  const Table joined = trades.full_outer_join(desks, "Sym").join(desks, "Sym", "Again = Desk");
  assign({"z", 7});
  // The left rows outgrow their keys several times, and push the unmatched row up.
  for (int size = 0; size < 40; ++size) {
    tick({"a", size});
    CHECK(text_of(joined) == "z null 7 7");
  }
  tick({"z", 1});
  CHECK(text_of(joined) == "z 1 7 7");
}

TEST_CASE_FIXTURE(Desks, "large static joins give the right rows on several threads") {
  const Table left = runtime.empty_table(200'001).update({"N = ii", "Key = `k` + ii % 1001"});
  const Table right = runtime.empty_table(3000).update({"M = ii", "Key = `k` + ii % 1000"});
  const Table last = left.natural_join(right, "Key", {}, NaturalJoinType::LastMatch);
  CHECK(last.where("M == 2000 + N % 1001").size() == 200'001 - 199);
  CHECK(last.where("M == null").size() == 199);
  const Table pairs = left.left_outer_join(right, "Key");
  CHECK(pairs.size() == 3 * (200'001 - 199) + 199);
  CHECK(pairs.where("M % 1000 == N % 1001").size() == pairs.size() - 199);
  CHECK(text_of(pairs.tail(4).view({"N", "M"})) ==
        "199999 2800, 200000 801, 200000 1801, 200000 2801");
  CHECK(left.where_not_in(right, "Key").size() == 199);
}

} // namespace tickgraph::harness
