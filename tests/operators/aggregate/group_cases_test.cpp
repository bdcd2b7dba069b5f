#include "tests/harness/fixtures.hpp"
#include "tests/harness/scripted_source.hpp"

#include <doctest/doctest.h>

#include <atomic>
#include <numeric>

namespace tickgraph::harness {
namespace {

using KeyList = std::vector<RowKey>;

struct Orders : ManualGraph {
  using ManualGraph::ManualGraph;

  void add(const std::vector<Row>& rows) {
    input.add(rows);
    graph.step();
  }

  InputTable input =
      graph.input_table({{"Id", Type::Int}, {"G", Type::String}, {"X", Type::Long}}, "Id");
  Table table = input.table().view({"G", "X"});
};

/// The sizes of the table's latest update.
struct Changes {
  explicit Changes(const Table& table)
      : listener(table.listen([this](const Update& update) {
          text =
              fmt::format("{} removed, {} shifts, {} added, {} modified", update.removed().size(),
                          update.shifts().size(), update.added().size(), update.modified().size());
        })) {}

  std::string text;
  Listener listener;
};

RuntimeOptions with_base(std::int64_t base) {
  RuntimeOptions options;
  options.settings.minimum_ungroup_base = base;
  return options;
}

} // namespace

TEST_CASE_FIXTURE(Orders, "a shift reaches grouped rows") {
  const Table groups = table.sort("X").group_by("G");
  const Table total = table.sort("X").view("X").group_by();
  add({{1, "g", 20}, {2, "g", 30}});
  add({{3, "h", 10}});
  CHECK(text_of(groups) == "g [20, 30], h [10]");
  CHECK(text_of(total) == "[10, 20, 30]");
}

TEST_CASE_FIXTURE(Orders, "a snapshot of groups keeps its vectors") {
  const Table groups = table.group_by("G");
  add({{1, "g", 1}, {2, "g", 2}});
  const Snapshot before = groups.snapshot();
  const Snapshot elements = groups.ungroup().snapshot();
  input.remove({{1}});
  add({{2, "g", 5}, {3, "g", 6}});
  CHECK(before.value(0, "X").to_string() == "[1, 2]");
  CHECK(elements.value(1, "X") == 2);
  CHECK(text_of(groups) == "g [5, 6]");
}

TEST_CASE_FIXTURE(Orders, "a formula sees keys as values and other columns as vectors") {
  const Table result = table.agg_by(
      {agg::sum("X"), agg::formula("Y = G + len(X) + X[1]"), agg::formula("One = 1")}, "G");
  add({{1, "g", 4}, {2, "g", 5}});
  CHECK(text_of(result) == "g 9 g25 1");
}

TEST_CASE_FIXTURE(ManualGraph, "functions of a vector skip its nulls") {
  const Table table =
      runtime.empty_table(1).update({"V = vec(2, NULL_INT, -3, 7)", "None = V.subVector(0, 0)"});
  const auto of = [&](const std::string& formula) { return text_of(table.view("R = " + formula)); };
  CHECK(of("vec(sum(V), absSum(V), product(V), count(V), len(V), wsum(V, V))") ==
        "[6, 12, -42, 3, 4, 62]");
  CHECK(of("vec(min(V), max(V), first(V), last(V))") == "[-3, 7, 2, 7]");
  CHECK(of("vec(avg(V), median(V), var(V), std(V), wavg(V, V * 0 + 1))") ==
        "[2.0, 2.0, 25.0, 5.0, 2.0]");
  CHECK(of("vec(sum(None), min(None), last(None), count(None))") == "[null, null, null, 0]");
  check_error(ErrorKind::Evaluation, "4 and 0 elements", [&] { of("wavg(V, None)"); });
  check_error(ErrorKind::Evaluation, "overflows long", [&] { of("sum(vec(Long.MAX_VALUE, 1))"); });
  check_error(ErrorKind::TypeMismatch, "not (string[])", [&] { of("sum(vec(`a`))"); });
}

TEST_CASE_FIXTURE(ManualGraph, "an append to a large group reads only the new rows") {
  const auto reads = std::make_shared<std::atomic<int>>(0);
  runtime.register_function("counted", per_value(
                                           [reads](std::int64_t value) {
                                             ++*reads;
                                             return value;
                                           },
                                           Purity::Pure));
  const InputTable input = graph.input_table({{"X", Type::Long}});
  const Table groups = input.table().view("X = counted(X)").group_by();
  const Table totals =
      groups.update({"S = sum(X)", "N = len(X)", "L = last(X)"}).view({"S", "N", "L"});
  const Table copies = groups.ungroup().select();
  input.add(Batch({Column("X", std::vector<std::int64_t>(5000, 1))}));
  graph.step();
  *reads = 0;
  input.add({{7}});
  graph.step();
  CHECK(*reads == 3);
  CHECK(text_of(totals) == "5007 5001 7");
  CHECK(copies.size() == 5001);
}

TEST_CASE_FIXTURE(Orders, "head_by, tail_by and ungroup report only the rows that changed") {
  add({{1, "g", 1}, {2, "g", 2}, {3, "g", 3}, {4, "g", 4}, {5, "g", 5}});
  const Changes head(table.head_by(3, "G"));
  const Changes tail(table.tail_by(3, "G"));
  const Changes all(table.group_by("G").ungroup());
  add({{6, "g", 6}});
  CHECK(head.text == "0 removed, 0 shifts, 3 added, 0 modified");
  CHECK(tail.text == "1 removed, 0 shifts, 1 added, 0 modified");
  CHECK(all.text == "0 removed, 0 shifts, 1 added, 0 modified");
  add({{2, "g", 9}});
  CHECK(head.text == "0 removed, 0 shifts, 0 added, 1 modified");
  CHECK(tail.text == "1 removed, 0 shifts, 1 added, 0 modified");
  CHECK(all.text == "0 removed, 0 shifts, 0 added, 1 modified");
}

TEST_CASE_FIXTURE(Orders, "head_by repeats keys that are the only columns") {
  const Table keys = table.view("G").head_by(2, "G");
  add({{1, "g", 1}, {2, "h", 2}, {3, "g", 3}, {4, "g", 4}});
  CHECK(text_of(keys) == "g, g, h");
}

TEST_CASE("ungroup starts at the minimum base, and shifts its rows when one outgrows it") {
  const auto keys_after = [](std::int64_t base, const std::string& change) {
    Orders orders(with_base(base));
    const Table rows = orders.table.group_by("G").ungroup().update("Y = X * 10");
    const Changes changes(rows);
    orders.add({{1, "g", 1}, {2, "h", 2}, {3, "g", 3}});
    CHECK(rows.snapshot().keys() == KeyList{0, 1, RowKey{1} << base});
    orders.add({{4, "g", 4}});
    CHECK(changes.text == change);
    CHECK(text_of(rows) == "g 1 10, g 3 30, g 4 40, h 2 20");
    return rows.snapshot().keys();
  };
  CHECK(keys_after(10, "0 removed, 0 shifts, 1 added, 0 modified") == KeyList{0, 1, 2, 1024});
  CHECK(keys_after(1, "0 removed, 1 shifts, 1 added, 0 modified") == KeyList{0, 1, 2, 4});
}

TEST_CASE_FIXTURE(ManualGraph, "ungroup follows a shift that covers all keys, until they run out") {
  const Schema schema{{"V", Type::vector_of(Type::Long)}};
  const ScriptedSource source(graph, schema, ScriptedKind::General);
  const Table rows = source.table().ungroup();
  const auto apply = [&](ScriptedChange change) {
    source.apply(std::move(change));
    graph.step();
  };
  const Batch none(schema, {});
  apply({{}, {}, {1}, {}, {}, Batch(schema, {{Value::vector(Type::Long, {5, 6})}}), none});
  apply({{}, {{0, RowKey{1} << 62, 2}}, {}, {}, {}, none, none});
  CHECK(rows.snapshot().keys() == KeyList{3072, 3073});
  apply({{}, {{3, 3, RowKey{1} << 53}}, {}, {}, {}, none, none});
  check_error(ErrorKind::Evaluation, "flatten", [&] { std::ignore = rows.snapshot(); });
}

TEST_CASE_FIXTURE(ManualGraph, "ungroup of a blink table blinks") {
  const Publisher lines = graph.publisher({{"S", Type::String}});
  const Table words = lines.table().view("S = S.split(` `)").ungroup();
  const Table count = words.count_by("N");
  for (const char* line : {"a b", "c d e"}) {
    lines.add({{line}});
    graph.step();
  }
  CHECK(text_of(words) == "c, d, e");
  CHECK(text_of(count) == "5");
  check_error(ErrorKind::InvalidArgument, "blink", [&] { std::ignore = words.group_by(); });
  check_error(ErrorKind::InvalidArgument, "blink", [&] { std::ignore = words.tail_by(1); });
}

TEST_CASE_FIXTURE(ManualGraph, "ungroup pads only when asked, and needs vectors") {
  const Table table = runtime.empty_table(1).update({"K = 7", "A = vec(1, 2)", "B = vec(`x`)"});
  CHECK(text_of(table.ungroup({}, true)) == "7 1 x, 7 2 null");
  CHECK(text_of(table.view("K").ungroup()) == "7");
  check_error(ErrorKind::Evaluation, "'A' has 2 elements but 'B' has 1",
              [&] { std::ignore = table.ungroup(); });
  check_error(ErrorKind::TypeMismatch, "'K' is int", [&] { std::ignore = table.ungroup("K"); });
  check_error(ErrorKind::InvalidArgument, "at least 1", [&] { std::ignore = table.head_by(0); });
}

TEST_CASE_FIXTURE(Orders, "emptied groups and departed values are freed") {
  const std::vector aggs{agg::group("V = X"), agg::median("M = X"), agg::distinct("D = X"),
                         agg::formula("S = sum(X)")};
  const std::vector results{table.agg_by(aggs, "G"), table.agg_by(aggs), table.tail_by(2, "G")};
  std::int64_t serial = 0;
  const auto peak_bytes = [&](int cycles) {
    std::size_t peak = 0;
    for (int cycle = 0; cycle < cycles; ++cycle) {
      std::vector<Row> rows(500);
      for (std::size_t id = 0; id < rows.size(); ++id, ++serial) {
        rows[id] = {static_cast<int>(id), std::to_string(serial / 2), serial};
      }
      add(rows);
      const std::vector<TableStats> tables = graph.table_stats();
      peak = std::max(peak, std::transform_reduce(tables.begin(), tables.end(), std::size_t{0},
                                                  std::plus(), std::mem_fn(&TableStats::bytes)));
    }
    return peak;
  };
  const std::size_t early = peak_bytes(300);
  CHECK(peak_bytes(600) < early * 3 / 2);
  CHECK(results[0].size() == 250);
}

} // namespace tickgraph::harness
