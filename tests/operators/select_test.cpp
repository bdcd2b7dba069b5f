#include "tests/harness/fixtures.hpp"
#include "tests/harness/steps.hpp"
#include "tests/harness/values.hpp"

#include <tickgraph/tickgraph.hpp>

#include <doctest/doctest.h>

#include <algorithm>

namespace tickgraph::harness {
namespace {

/// "`name` = `column` * `factor`", on longs.
Twin times(const std::string& name, const std::string& column, int factor) {
  return {fmt::format("{} = {} * {}", name, column, factor), Type::Long, [=](const RowView& row) {
            return row[column].is_null() ? Value() : Value(row[column].as_long() * factor);
          }};
}

Twin cost(const std::string& name) {
  return {name + " = Qty * Price", Type::Double, [](const RowView& row) {
            return row["Qty"].is_null() || row["Price"].is_null()
                       ? Value()
                       : Value(row["Qty"].as_double() * row["Price"].as_double());
          }};
}

Twin label() {
  return {"Label = Name + `!`", Type::String,
          [](const RowView& row) { return Value(row["Name"].to_string() + "!"); }};
}

Twin seven() {
  return {"Seven = 7", Type::Int, [](const RowView&) { return Value(7); }};
}

const Schema number_schema{{"X", Type::Long}};

/// Rows whose keys are `first`, and `stride` apart from there on, and whose values are their keys.
ScriptedChange spaced_rows(std::size_t count, RowKey stride, RowKey first = 0) {
  std::vector<RowKey> keys(count);
  std::ranges::generate(keys, [stride, key = first - stride]() mutable { return key += stride; });
  return {{}, {}, keys, {}, {}, Batch({Column("X", keys)}), Batch(number_schema, {})};
}

/// A ticking table of `spaced_rows`.
struct Spaced : ManualGraph {
  Spaced(std::size_t count, RowKey stride, const Settings& settings = {})
      : ManualGraph({.settings = settings}) {
    tick(spaced_rows(count, stride));
  }

  void tick(ScriptedChange change) {
    source.apply(std::move(change));
    graph.step();
  }

  std::size_t bytes() {
    runtime.trim();
    return runtime.memory().bytes;
  }

  /// The bytes that it takes to store one more column of `parent`.
  std::size_t cost_of(decltype(&Table::select) method, const Table& parent) {
    // Its release waits, so that it cannot fall into the next measurement.
    const LivenessBlock block;
    const std::size_t before = bytes();
    const Table result = (parent.*method)("Y = X + 1", {});
    const std::size_t cost = bytes() - before;
    CHECK(text_of(result.view("Y")) == text_of(parent.view("Y = X + 1")));
    return cost;
  }

  ScriptedSource source{graph, number_schema, ScriptedKind::General};
};

/// The formulas under each of the four operations.
std::vector<Query> all_four(const Query& table, const std::vector<Twin>& formulas) {
  return {table | select(formulas), table | update(formulas), table | view(formulas),
          table | update_view(formulas)};
}

} // namespace

TEST_CASE("formulas of several types, and constants") {
  check(all_four(input({"Name", "Qty", "Price"}),
                 {cost("Cost"), "Qty", label(), seven(), "Same = Name"}));
}

TEST_CASE("formulas see the results of earlier ones") {
  check(all_four(input({"Qty", "Id"}),
                 {times("A", "Qty", 2), "B = A", times("C", "B", 3), times("D", "Id", 5)}));
}

TEST_CASE("a formula replaces a column in place, and may change its type") {
  check(
      all_four(input({"Qty", "Price", "Id"}), {"Old = Qty", times("Qty", "Qty", 2),
                                               times("Id", "Qty", 3), cost("Qty"), "Price = Old"}));
}

TEST_CASE("select and view copy columns of every type") {
  Strings columns = scalar_columns();
  columns.push_back("VectorCol");
  const Query table = input(columns);
  check({table | select({}), table | view({"V = VectorCol", "BytesCol", "B = BoolCol"})});
}

TEST_CASE("stored columns and views feed each other") {
  check({input({"Name", "Qty", "Price"}) | update_view({times("A", "Qty", 2), label()}) |
         update({times("B", "A", 3), "Kept = Label"}) | view({times("C", "B", -1), "Kept", "A"}) |
         select({})});
}

TEST_CASE("update over many blocks") {
  check({input({"Name", "Qty"}) | update({times("A", "Qty", 2), label()})},
        {.rows = 10'000, .cycles = 8, .seeds = 10});
}

TEST_CASE("positions and keys, on tables where they hold still") {
  using enum ScriptedKind;
  const Twin position{"P = ii", Type::Long, [](const RowView& row) { return Value(row.position); }};
  const Twin narrow{"N = i", Type::Int,
                    [](const RowView& row) { return Value(static_cast<int>(row.position)); }};
  const Twin key{"K = k", Type::Long, [](const RowView& row) { return Value(row.key); }};
  check(all_four(input("Qty", {AppendOnly, Blink}), {position, narrow}));
  check(all_four(input("Qty", {AddOnly, AppendOnly, Blink}), {key}));
}

TEST_CASE_FIXTURE(ManualGraph, "positions and keys are refused where they would move") {
  const Schema schema{{"X", Type::Long}};
  const ScriptedSource general(graph, schema, ScriptedKind::General);
  const ScriptedSource add_only(graph, schema, ScriptedKind::AddOnly);
  for (const auto method :
       {&Table::select, &Table::update, &Table::view, &Table::update_view, &Table::where}) {
    const auto refused = [&](const Table& table, const std::string& variable) {
      const std::string formula = (method == &Table::where ? "X < " : "P = ") + variable;
      check_error(ErrorKind::InvalidArgument, formula,
                  [&] { std::ignore = (table.*method)(formula, {}); });
    };
    refused(general.table(), "ii");
    refused(general.table(), "i");
    refused(general.table(), "k");
    refused(add_only.table(), "ii");
  }
  check_error(ErrorKind::InvalidArgument, "the positions of this table's rows change as it ticks",
              [&] { std::ignore = general.table().update("P = ii"); });
}

TEST_CASE_FIXTURE(ManualGraph, "update keeps a value until one of its inputs changes") {
  const Schema schema{{"X", Type::Long}, {"Y", Type::Long}};
  const ScriptedSource source(graph, schema, ScriptedKind::General);
  const Table drawn = source.table().update("R = X + random()");
  const auto change = [&](ScriptedChange next) {
    source.apply(std::move(next));
    graph.step();
    return drawn.snapshot().value(0, "R").as_double();
  };
  const Batch none(schema, {});
  const double first = change({{}, {}, {5}, {}, {}, Batch(schema, {{1, 1}}), none});
  CHECK(change({{}, {{5, 5, 9}}, {}, {14}, {"Y"}, none, Batch(schema, {{1, 2}})}) == first);
  CHECK(change({{}, {}, {}, {14}, {"X"}, none, Batch(schema, {{3, 2}})}) >= 3);
}

TEST_CASE("a thousand rows spread over 2^62 keys stay small") {
  for (const bool redirects : {false, true}) {
    Spaced test(1000, (RowKey{1} << 62) / 1000,
                {.redirect_update = redirects, .redirect_select = redirects});
    const Table last_row = test.runtime.empty_table(RowKey{1} << 52).tail(1);
    const Table fixed = merge(std::vector(1000, last_row)).view("X = k");
    REQUIRE(fixed.snapshot().keys().back() > RowKey{1} << 61);
    for (const Table& parent : {test.source.table(), fixed}) {
      CHECK(test.cost_of(&Table::select, parent) < 150'000);
      CHECK(test.cost_of(&Table::update, parent) < 150'000);
    }
  }
}

TEST_CASE("the memory overhead decides whether a static result is sparse, redirected or flat") {
  // Every tenth key is a row, so sparse storage takes ten times the cells.
  constexpr std::size_t rows = 4 * 4096;
  for (const auto& [overhead, is_sparse] :
       {std::pair{-1.0, true}, {0.0, false}, {1.1, false}, {9.9, false}, {10.0, true}}) {
    CAPTURE(overhead);
    Spaced test(1, 1, {.maximum_static_select_memory_overhead = overhead});
    const Table parent = test.runtime.empty_table(rows * 10).update("X = ii").where("X % 10 == 0");
    CHECK((test.cost_of(&Table::select, parent) > rows * 8 * 5) == is_sparse);
    CHECK((test.cost_of(&Table::update, parent) > rows * 8 * 5) == is_sparse);
    const Snapshot selected = parent.select({"K = k", "L = K"}).snapshot();
    CHECK(selected.keys()[3] == (is_sparse ? 30 : 3));
    CHECK(selected.value(3, "L").as_long() == 30);
    CHECK(parent.update("K = k").snapshot().keys()[3] == 30);
    CHECK(parent.select({"X", "K = k"}).snapshot().value(3, "X").as_long() == 30);
  }
}

TEST_CASE("redirectSelect and redirectUpdate each make their own ticking results dense") {
  constexpr std::size_t rows = 10'000;
  for (const bool selects : {false, true}) {
    Spaced test(rows, 25, {.redirect_update = !selects, .redirect_select = selects});
    CHECK((test.cost_of(&Table::select, test.source.table()) < rows * 100) == selects);
    CHECK((test.cost_of(&Table::update, test.source.table()) < rows * 100) == !selects);
  }
  // A filter's keys are near 0, but have gaps all the same.
  Spaced test(1, 1, {.redirect_update = true});
  const InputTable input = test.graph.input_table(number_schema);
  input.add(spaced_rows(rows * 10, 1).added_rows);
  test.graph.step();
  CHECK(test.cost_of(&Table::update, input.table().where("X % 25 == 0")) < rows * 40);
}

TEST_CASE("a redirected column reuses the cells of removed rows, and keeps previous values") {
  constexpr std::size_t rows = 1000;
  constexpr RowKey stride = RowKey{1} << 40;
  // The first rows are close together, so it is the first change that makes it redirect.
  Spaced test(rows, 1);
  const Table result = test.source.table().update({"Y = X + 1", "S = `s` + X"});
  int updates = 0;
  const Listener listener = result.listen([&](const Update& update) {
    ++updates;
    for (const Rows& changed : {update.removed(), update.added()}) {
      const std::vector<RowKey> keys = changed.keys();
      for (std::size_t row = 0; row < keys.size(); row += 111) {
        CHECK(changed.value(row, "Y").as_long() == keys[row] + 1);
        CHECK(changed.value(row, "S").to_string() == fmt::format("s{}", keys[row]));
      }
    }
  });
  std::vector<RowKey> present = spaced_rows(rows, 1).added;
  std::optional<Snapshot> early;
  std::array<std::size_t, 2> peaks{};
  for (RowKey cycle = 1; cycle <= 40; ++cycle) {
    ScriptedChange change = spaced_rows(rows, stride, cycle);
    change.removed = std::exchange(present, change.added);
    test.tick(std::move(change));
    if (cycle == 2) {
      early = result.snapshot();
    }
    std::size_t& peak = peaks[cycle > 20 ? 1 : 0];
    peak = std::max(peak, test.bytes());
  }
  CHECK(updates == 41);
  CHECK(early.value().value(7, "Y").as_long() == 7 * stride + 3);
  CHECK(peaks[1] < peaks[0] + 100'000);
}

TEST_CASE("rows keep their values when a shift and scattered rows bring on the redirection") {
  Spaced test(5000, 1);
  const Table result = test.source.table().update("Y = X + 1");
  const Table total = result.sum_by();
  ScriptedChange change = spaced_rows(1000, RowKey{1} << 30, 10'000);
  change.removed = {0, 4999};
  change.shifts = {{1, 4998, 1}};
  test.tick(std::move(change));
  const Table expected = test.source.table().update_view("Y = X + 1");
  CHECK(text_of(result) == text_of(expected));
  CHECK(text_of(total) == text_of(expected.sum_by()));
}

TEST_CASE("columns under the gaps that a slice leaves, which static tables have too") {
  check(all_four(input({"Name", "Qty"}) | tail(60), {times("A", "Qty", 2), label(), "B = A"}));
}

TEST_CASE_FIXTURE(ManualGraph, "a select that could flatten works in a transform") {
  const Table sparse = runtime.empty_table(20'000).update("X = ii").where("X % 5000 == 0");
  const auto plus_one = [](const Table& table) { return table.select("Y = X + 1"); };
  const PartitionedTable parts = sparse.update_view("Odd = X % 10000").partition_by("Odd");
  CHECK(text_of(parts.transform(plus_one).merge()) == "1, 10001, 5001, 15001");
}

TEST_CASE("dropping, renaming and moving columns") {
  const Query table = input({"Sym", "Qty", "Price", "Id"});
  const auto move = [](std::int64_t index, const Strings& columns, const Strings& result) {
    return rearrange(
        call("move_columns", columns),
        [=](const Table& from) { return from.move_columns(index, columns); }, result);
  };
  const auto with = [](Table (Table::*method)(const Strings&) const, const Strings& columns,
                       const Strings& result) {
    return rearrange(
        call("rearrange", columns), [=](const Table& from) { return (from.*method)(columns); },
        result);
  };
  check(
      {
          table | with(&Table::drop_columns, {"Price", "Sym"}, {"Qty", "Id"}),
          table | with(&Table::drop_columns, {"Sym", "Qty", "Price", "Id"}, {}),
          table | with(&Table::rename_columns, "Size = Qty", {"Sym", "Size = Qty", "Price", "Id"}),
          table | with(&Table::rename_columns, {"Id = Sym", "Sym = Id"},
                       {"Id = Sym", "Qty", "Price", "Sym = Id"}),
          table | with(&Table::move_columns_up, {"Id", "Qty"}, {"Id", "Qty", "Sym", "Price"}),
          table | with(&Table::move_columns_down, {"Qty", "Sym"}, {"Price", "Id", "Qty", "Sym"}),
          table | move(1, {"Id", "Ticker = Sym"}, {"Qty", "Id", "Ticker = Sym", "Price"}),
          table | move(99, "Qty", {"Sym", "Price", "Id", "Qty"}),
      },
      {.rows = 30});
}

} // namespace tickgraph::harness
