#include "tests/harness/fixtures.hpp"
#include "tests/harness/merge_steps.hpp"
#include "tests/harness/steps.hpp"
#include "tests/harness/validator.hpp"
#include "tests/harness/values.hpp"

#include <doctest/doctest.h>

#include <algorithm>

namespace tickgraph::harness {
namespace {

using enum SortDirection;

/// A merge of `count` inputs, each sorted first.
Query merged(std::size_t count, const Strings& columns, const Strings& order_by,
             const std::vector<SortDirection>& order = {}) {
  std::vector<Query> others(count - 1);
  std::ranges::generate(others, [&] { return input(columns) | sort(order_by, order); });
  return input(columns) | sort(order_by, order) | merge_sorted_with(others, order_by, order);
}

const Schema tagged{{"K", Type::Long}, {"Tag", Type::String}};

} // namespace

TEST_CASE("merge stacks tables of every kind, whatever the order of their columns") {
  const Query first = input({"Sym", "Qty", "VectorCol"});
  const Query second = input({"VectorCol", "Sym", "Qty"});
  const Query both = first | merge_with({second});
  check({both, both | agg_by({{"sum", "Qty"}}, "Sym"), both | sort("Qty"), first | merge_with({}),
         first | merge_with({first})},
        {.seeds = 24});
}

TEST_CASE("merge of merges, and of tables that shift") {
  const auto sorted = [] { return input({"Name", "Qty"}) | sort("Qty"); };
  const Query shared = sorted();
  check({input({"Name", "Qty"}) | merge_with({shared | merge_with({sorted(), shared}), sorted()})});
}

TEST_CASE_FIXTURE(ManualGraph, "merge keeps the marks that stay true") {
  const Table fixed = runtime.new_table(Batch(tagged, {{1, "a"}}));
  const InputTable one = graph.input_table(tagged);
  const InputTable two = graph.input_table(tagged);
  const Table appended = merge({fixed, one.table()}).update("P = ii");
  const Table both = merge({one.table(), two.table()});
  CHECK(appended.is_append_only());
  CHECK_FALSE(both.is_append_only());
  two.add({{3, "c"}});
  graph.step();
  one.add({{2, "b"}});
  graph.step();
  CHECK(text_of(appended) == "1 a 0, 2 b 1");
  CHECK(text_of(both) == "2 b, 3 c");
}

TEST_CASE_FIXTURE(ManualGraph, "a large snapshot of a merge stays as it was") {
  const InputTable keyed = graph.input_table(tagged, "K");
  const Table all =
      merge({runtime.empty_table(5000).update({"K = ii", "Tag = `x`"}), keyed.table()});
  keyed.add({{1, "old"}});
  graph.step();
  const Snapshot before = all.snapshot();
  keyed.add({{1, "new"}});
  graph.step();
  CHECK(read(before).rows.back()[1].as_string() == "old");
  CHECK(read(all.snapshot()).rows.back()[1].as_string() == "new");
}

TEST_CASE_FIXTURE(ManualGraph, "merge names the columns that differ") {
  const Table one = runtime.new_table(Batch(tagged, {{1, "a"}})).named("one");
  check_error(ErrorKind::TypeMismatch,
              "column 'K' is long in table 'one' (input 1 of 2) but int in table 'two'",
              [&] { merge({one, one.update("K = (int)K").named("two")}); });
  check_error(ErrorKind::InvalidArgument, "(input 1 of 2) has the column 'Tag' but",
              [&] { merge({one, one.view("K")}); });
  check_error(ErrorKind::InvalidArgument, "(input 2 of 2) has the column 'Tag' but",
              [&] { merge_sorted({one.view("K"), one}, "K"); });
  check_error(ErrorKind::InvalidArgument, "at least one table", [&] { merge({}); });
  const Table huge = runtime.empty_table(std::int64_t{1} << 61);
  check_error(ErrorKind::InvalidArgument, "take more than 62 bits",
              [&] { merge({huge, huge, huge}); });
}

TEST_CASE("merge_sorted by each type, in both directions") {
  for (const std::string& column : scalar_columns()) {
    check({merged(2, {column, "Rising"}, column),
           merged(3, {column, "Rising"}, column, {Descending})},
          {.rows = 30, .cycles = 8, .seeds = 3});
  }
}

TEST_CASE("merge_sorted by several columns, of one to many inputs") {
  const Strings columns{"Sym", "Bucket", "StringCol", "LongCol", "Name"};
  check({merged(1, columns, "Name"),
         merged(5, columns, {"Sym", "Bucket", "LongCol"}, {Ascending, Descending, Ascending}),
         merged(2, columns, {"StringCol", "Name"}, {Descending, Ascending})},
        {.rows = 60, .cycles = 12, .seeds = 6});
}

TEST_CASE("merge_sorted of blink tables is a blink table") {
  const auto blink = [] { return input({"Qty", "Name"}, {ScriptedKind::Blink}) | sort("Qty"); };
  check({blink() | merge_sorted_with({blink(), blink()}, "Qty")}, {.rows = 300, .seeds = 3});
}

TEST_CASE_FIXTURE(ManualGraph, "large static merges of every shape equal a sort") {
  const Table all = runtime.empty_table(100'000).update(
      {"Id = ii", "Day = (int)(ii / 30000)", "Sym = `symbol number ` + (int)(10 + ii / 2500)",
       "Time = (long)(ii / 3)", "Dice = randomInt(0, 1000)"});
  // Which of five inputs a row goes to.
  for (const char* shape : {"Dice % 5", "(int)(Id / 20001)", "(int)((Id + Dice * 9) / 22000)",
                            "Dice < 3 ? Dice : 4", "(int)(Id / 100) % 2"}) {
    for (const Strings& order_by : {Strings("Time"), Strings{"Day", "Sym", "Time"}}) {
      INFO(shape, " by ", order_by[0]);
      std::vector<Table> inputs(5, all);
      for (std::size_t index = 0; index < inputs.size(); ++index) {
        inputs[index] = all.where(fmt::format("({}) == {}", shape, index));
      }
      inputs[1] = inputs[1].update("Sym = Sym + ``");
      const Table actual = merge_sorted(inputs, order_by);
      const Table expected = merge(inputs).sort(order_by);
      // Stacked and sorted by position, the two must pair up.
      const Table pairs = merge({actual.update("At = ii"), expected.update("At = ii")});
      CHECK(actual.size() == all.size());
      CHECK(pairs.select_distinct({"At", "Id", "Sym"}).size() == all.size());
    }
  }
}

TEST_CASE_FIXTURE(ManualGraph, "ties go to the earlier table, across cycles that bring nothing") {
  const InputTable a = graph.input_table(tagged);
  const InputTable b = graph.input_table(tagged);
  const Table live = merge_sorted({a.table(), b.table()}, "K");
  b.add({{1, "c"}, {2, "d"}});
  graph.step();
  a.add({{1, "a"}, {1, "b"}});
  graph.step();
  graph.step();
  a.add({{4, "e"}});
  graph.step();
  CHECK(text_of(live) == "1 a, 1 b, 1 c, 2 d, 4 e");
  const auto fixed = [&](const InputTable& table) {
    return runtime.new_table(table.table().snapshot().batch());
  };
  CHECK(text_of(merge_sorted({fixed(a), fixed(a).head(0), fixed(b)}, "K")) == text_of(live));
}

TEST_CASE_FIXTURE(ManualGraph, "unsorted input is an error that names the table, row and values") {
  const Table good = runtime.new_table(Batch(tagged, {{1, "a"}}));
  const Table bad = runtime.new_table(Batch(tagged, {{1, "b"}, {1, "c"}})).named("bad");
  check_error(ErrorKind::BadInput,
              R"(table 'bad' (input 2 of 2) is not sorted by 'K', 'Tag' descending: row 2 has )"
              R"(K = 1, Tag = "c", after K = 1, Tag = "b")",
              [&] { merge_sorted({good, bad}, {"K", "Tag"}, {Ascending, Descending}); });

  // At the ends of batches, blocks and parts too.
  const Table rising = runtime.empty_table(70'000).update("K = ii");
  for (const int row : {1, 256, 257, 1023, 1024, 4096, 35'000, 69'999}) {
    const Table dipping = rising.update(fmt::format("K = K == {} ? -1 : K", row));
    check_error(ErrorKind::BadInput, fmt::format("row {} has K = -1", row + 1),
                [&] { merge_sorted({rising, dipping}, "K"); });
  }
}

TEST_CASE_FIXTURE(ManualGraph, "a ticking input that falls out of order fails the merge") {
  const InputTable rows = graph.input_table(tagged, "Tag");
  const Table result = merge_sorted({rows.table(), graph.input_table(tagged).table()}, "K");
  rows.add({{1, "a"}, {3, "b"}, {5, "c"}, {7, "d"}, {9, "e"}, {11, "f"}});
  graph.step();
  std::string words;
  SUBCASE("by an append") {
    rows.add({{10, "g"}});
    words = "row 7 has K = 10, after K = 11";
  }
  SUBCASE("by a rise") {
    rows.add({{6, "b"}, {12, "f"}});
    words = "row 3 has K = 5, after K = 6";
  }
  SUBCASE("by a fall") {
    rows.add({{0, "a"}, {6, "e"}});
    words = "row 5 has K = 6, after K = 7";
  }
  graph.step();
  check_error(ErrorKind::BadInput, words, [&] { text_of(result); });
}

} // namespace tickgraph::harness
