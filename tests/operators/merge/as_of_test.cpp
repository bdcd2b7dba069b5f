#include "tests/harness/fixtures.hpp"
#include "tests/harness/join_steps.hpp"
#include "tests/harness/steps.hpp"
#include "tests/harness/validator.hpp"
#include "tests/harness/values.hpp"

#include <doctest/doctest.h>

#include <map>

namespace tickgraph::harness {
namespace {

const Strings comparisons{">=", ">", "<=", "<"};

const Schema trade_schema{{"Sym", Type::String}, {"T", Type::Long}};
const Schema quote_schema{{"Sym", Type::String}, {"T", Type::Long}, {"V", Type::String}};

} // namespace

TEST_CASE("as-of joins by each comparison, of tables of every kind") {
  const Query left = input({"Sym", "Qty", "Rising"});
  const Query right = input({"Sym", "Qty", "Name"});
  for (const std::string& comparison : comparisons) {
    check({left | as_of(right, "Sym", "Qty", comparison, "Name")}, {.rows = 50, .seeds = 18});
  }
}

TEST_CASE("as-of joins on stamps of each type") {
  for (const std::string& stamp : scalar_columns()) {
    const Query left = input(stamp);
    const Query right = input({stamp, "Rising"});
    check({left | as_of(right, {}, stamp, ">=", "Rising"),
           left | as_of(right, {}, stamp, "<", "Rising")},
          {.rows = 20, .cycles = 10, .seeds = 4});
  }
}

TEST_CASE("as-of joins on several keys, on ever-new keys and stamps, and of a table to itself") {
  const Query left = input({"Sym", "Bucket", "Id", "Name", "Qty"});
  const Query right = input({"Sym", "Bucket", "Id", "Name", "Qty"});
  check({left | as_of(right, {"Sym", "Bucket"}, "Qty", ">=", "Id"),
         left | as_of(right, "Id", "Name", "<=", "Qty"),
         left | as_of(left, "Name", "Qty", ">", "Sym")},
        {.rows = 80, .seeds = 6});
}

TEST_CASE("as-of joins of tables in stamp order, which shift") {
  const Query left = input({"Sym", "Random"}) | sort("Random");
  const Query right = input({"Sym", "Random", "Name"}) | sort("Random");
  check({left | as_of(right, "Sym", "Random", ">=", "Name"),
         left | as_of(right, "Sym", "Random", "<=", "Name")},
        {.rows = 80, .seeds = 6});
}

TEST_CASE("as-of joins with many rows under one key") {
  const Query many = input({"Qty", "Rising"}, {ScriptedKind::General});
  const Query few = input({"Qty", "Name"}) | head(12);
  check({many | as_of(few, {}, "Qty", ">", "Name"), few | as_of(many, {}, "Qty", "<=", "Rising")},
        {.rows = 1500, .cycles = 12, .seeds = 2});
}

TEST_CASE_FIXTURE(ManualGraph, "a row with the highest key ties as any other does") {
  constexpr std::int64_t all_keys = std::int64_t{1} << 62;
  check_error(ErrorKind::InvalidArgument, "above 2^62",
              [&] { (void)runtime.empty_table(all_keys + 1); });
  const Table right = runtime.empty_table(all_keys).tail(2).update({"T = 5L", "V = ii"});
  const InputTable left = graph.input_table({{"T", Type::Long}});
  const Table at = left.table().aj(right, "T", "V");
  const Table after = left.table().raj(right, "T < T", "V");
  left.add({{5}});
  graph.step();
  CHECK(right.snapshot().keys().back() == all_keys - 1);
  CHECK(text_of(at) == "5 1");
  CHECK(text_of(after) == "5 null");
}

TEST_CASE_FIXTURE(ManualGraph, "large as-of joins give what arithmetic says, in or out of order") {
  // Key k has two quotes at each multiple of 40 from 0 to 119,960. Trades also have a key 7.
  const Table quotes = runtime.empty_table(42'000).update({"Key = ii % 7", "T = ii - ii % 14",
                                                           "T = (long)(T / 14) * 40",
                                                           "Second = ii % 14 >= 7", "At = T"});
  const Table trades = runtime.empty_table(150'000).update({"Key = ii % 9 % 8", "T = ii - 100"});
  const std::map<std::string, std::string> nearest{{">=", "min(lowerBin(T, 40), 119960)"},
                                                   {">", "min(lowerBin(T - 1, 40), 119960)"},
                                                   {"<=", "max(upperBin(T, 40), 0)"},
                                                   {"<", "max(upperBin(T + 1, 40), 0)"}};
  const std::vector<std::pair<Table, Table>> sides{
      {trades, quotes},
      {trades.where("T % 5 != 1"), quotes},
      {trades.update("T = ii == 140000 ? 7 : T"), quotes},
      {trades, quotes.update("Dice = random()").sort({"Second", "Dice"})},
      {trades, merge({quotes.tail(21'000), quotes.head(21'000)})}};
  for (const auto& [comparison, formula] : nearest) {
    for (const auto& [left, right] : sides) {
      const bool ahead = comparison[0] == '<';
      const Strings on{"Key", "T " + comparison + " T"};
      const Table joined =
          ahead ? left.raj(right, on, {"At", "Second"}) : left.aj(right, on, {"At", "Second"});
      const Table right_rows =
          joined.update_view("Want = " + formula)
              .where(fmt::format(
                  "Key == 7 || Want < 0 || Want > 119960 ? isNull(At) : At == Want && Second == {}",
                  !ahead));
      CHECK(right_rows.size() == left.size());
    }
  }
}

TEST_CASE_FIXTURE(ManualGraph, "of equal stamps aj takes the last row and raj the first") {
  const Table left = runtime.new_table(Batch(trade_schema, {{"A", 5}}));
  const InputTable right = graph.input_table(quote_schema, "V");
  const Table back = left.aj(right.table(), {"Sym", "T"});
  const Table ahead = left.raj(right.table(), {"Sym", "T"});
  right.add({{"A", 5, "p"}, {"A", 5, "q"}});
  graph.step();
  CHECK(text_of(back) == "A 5 q");
  CHECK(text_of(ahead) == "A 5 p");
  right.remove({{"q"}});
  graph.step();
  CHECK(text_of(back) == "A 5 p");
}

TEST_CASE_FIXTURE(ManualGraph, "an old right row still serves a much later left row") {
  const InputTable left = graph.input_table(trade_schema);
  const InputTable right = graph.input_table(quote_schema);
  const Table joined = left.table().aj(right.table(), {"Sym", "T"});
  right.add({{"A", 1, "7"}});
  for (int time = 2; time < 1000; ++time) {
    right.add({{"B", time, "other"}});
    graph.step();
  }
  left.add({{"A", 1000}});
  graph.step();
  CHECK(text_of(joined) == "A 1000 7");
}

TEST_CASE_FIXTURE(ManualGraph, "a right row modifies only the left rows that take it") {
  const InputTable left = graph.input_table(trade_schema);
  const InputTable right = graph.input_table(quote_schema);
  const Table joined = left.table().aj(right.table(), {"Sym", "T"});
  std::size_t modified = 0;
  const auto listener =
      joined.listen([&](const Update& update) { modified += update.modified().size(); });
  left.add({{"A", 10}, {"A", 20}, {"B", 20}, {"A", 30}});
  right.add({{"A", 5, "a"}, {"A", 25, "b"}});
  graph.step();
  right.add({{"A", 31, "c"}});
  graph.step();
  CHECK(modified == 0);
  right.add({{"A", 15, "late"}});
  graph.step();
  CHECK(modified == 1);
  CHECK(text_of(joined) == "A 10 a, A 20 late, B 20 null, A 30 b");
  CHECK(left.table().aj(runtime.new_table(Batch(quote_schema, {})), {"Sym", "T"}).is_append_only());
}

TEST_CASE_FIXTURE(ManualGraph, "an as-of join frees the keys and stamps of rows that left") {
  const Schema schema{{"Key", Type::String}, {"T", Type::String}, {"V", Type::Long}};
  const Publisher source = graph.publisher(schema);
  const Table joined = source.table().aj(source.table(), {"Key", "T"}, "W = V").named("joined");
  const Table matched = joined.where("V == W");
  std::size_t early_peak = 0;
  std::size_t late_peak = 0;
  std::vector<Row> rows(200);
  for (std::int64_t cycle = 0, id = 0; cycle < 400; ++cycle) {
    for (Row& row : rows) {
      ++id;
      row = {fmt::format("key {}", id), fmt::format("stamp {}", id), id};
    }
    source.add(rows);
    graph.step();
    REQUIRE(matched.size() == rows.size());
    std::size_t& peak = cycle < 100 ? early_peak : late_peak;
    peak = std::max(peak, static_cast<std::size_t>(graph.table_stats()[1].bytes));
  }
  CHECK(late_peak < early_peak * 3 / 2);
}

TEST_CASE_FIXTURE(ManualGraph, "right keys that the left lacks are added ahead of joins") {
  const Table left = runtime.new_table(Batch(trade_schema, {{"A", 5}}));
  const Table right =
      runtime.new_table(Batch(quote_schema, {{"A", 4, "v"}})).view({"V", "Name = Sym", "At = T"});
  const Strings on{"Sym = Name", "T > At"};
  CHECK(text_of(left.aj(right, on)) == "A 5 A 4 v");
  CHECK(text_of(left.aj(right, on, {"V", "At"})) == "A 5 A 4 v");
  CHECK(text_of(left.aj(right, on, "Again = At")) == "A 5 A 4 4");
}

TEST_CASE_FIXTURE(ManualGraph, "mistakes in an as-of join name the columns") {
  const Table left = runtime.new_table(Batch(trade_schema, {{"A", 5}}));
  const auto refuses = [&](ErrorKind kind, const char* words, const Table& right,
                           const Strings& on) {
    check_error(kind, words, [&] { (void)left.aj(right, on); });
  };
  refuses(ErrorKind::InvalidArgument, "on names no column", left, {});
  refuses(ErrorKind::InvalidArgument, R"(not "T <= T"; raj looks the other way)", left,
          {"Sym", "T <= T"});
  refuses(ErrorKind::InvalidArgument, "the last of on is the stamp", left, {"Sym", "T = T"});
  refuses(ErrorKind::InvalidArgument, "is no exact match", left, {"T >= T", "Sym"});
  refuses(ErrorKind::UnknownName, "the right table has no column 'U'", left, {"Sym", "T >= U"});
  refuses(ErrorKind::TypeMismatch, "the left key 'T' is long but the right key 'T' is int",
          left.update("T = 1"), {"Sym", "T"});
  refuses(ErrorKind::InvalidArgument, "the right column 'Sym' cannot be added", left, "T");
  const Table vectors = runtime.new_table(Batch(schema_of({"VectorCol"}), {}));
  check_error(ErrorKind::TypeMismatch, "column 'VectorCol'",
              [&] { (void)vectors.raj(vectors, "VectorCol"); });
}

} // namespace tickgraph::harness
