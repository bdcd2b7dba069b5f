#include "tests/connectors/reading.hpp"

#include <tickgraph/stream.hpp>

#include <fmt/format.h>

namespace tickgraph::testing {
namespace {

using doctest::Contains;

std::vector<Row> streamed(const std::string& text, const Schema& schema,
                          const StreamOptions& options = {}) {
  const Scratch scratch;
  TextStream stream(scratch.write("a", text), schema, options);
  std::vector<Row> rows;
  while (!stream.has_ended()) {
    const std::vector<Row> more = stream.poll().value_or(Batch()).rows();
    rows.insert(rows.end(), more.begin(), more.end());
  }
  return rows;
}

std::vector<Row> trades(const std::string& text, const StreamOptions& options = {}) {
  return streamed(text, {{"Sym", Type::String}, {"Trade_Price", Type::Double}}, options);
}

const std::vector<Row> one_trade = {{"A", 1.5}};

TEST_CASE("a stream finds its delimiter and its header") {
  for (const char* text : {
           "\ufeffSym,Trade Price\r\nA,1.5",
           "Trade Price;Note, long;Sym\n1.5;a,b;A\n",
           " Sym \t Trade_Price\nA\t1.5\n",
           "sep=|\nSym|Trade Price\nA|1.5\n",
           "Trades of today,\n\n,Details\nSym,Trade Price\n\nA,1.5\n",
       }) {
    INFO(std::string(text));
    CHECK(trades(text) == one_trade);
  }
  CHECK_THROWS_WITH(trades("Title\nSym;Trade Prise\n"),
                    Contains("line 2, the header: unknown column 'Trade_Price'; did you mean"));
  CHECK_THROWS_WITH(trades("A,1.5\nB,2\n"), Contains("line 1, the header: unknown column 'Sym'"));
  CHECK_THROWS_WITH(trades("A,1\n" + std::string(20, '\n') + "Sym,Trade Price\n"),
                    Contains("line 1, the header"));
}

TEST_CASE("a stream guesses no decimal mark, and counts no totals") {
  CHECK_THROWS_WITH(trades("Sym;Trade Price\nA;1,500\n"), Contains("the option 'decimal'"));
  CHECK(trades("Sym;Trade Price\nA;1,500\n", {.decimal = ','}) == one_trade);
  CHECK_THROWS_WITH(trades("Sym;Trade Price\nA;1.500\n"), Contains("the option 'decimal'"));
  CHECK(trades("Sym,Trade Price\nA,1.500\n") == one_trade);
  const std::string totals = "Sym,Trade Price\nA,1.5\nTotal,1.5\n";
  CHECK_THROWS_WITH(trades(totals), Contains("line 3: the last row looks like totals"));
  CHECK(trades(totals, {.skip_totals = true}) == one_trade);
  CHECK(trades("Sym,Trade Price\nA,-\n", {.null_values = {{"-"}}})[0][1].is_null());
}

TEST_CASE("a stream takes a date that has one reading") {
  const Schema schema = {{"D", Type::Date}};
  const std::vector<Row> rows = {{parse_date("2024-01-15")}};
  CHECK(streamed("D\n1/15/2024\n", schema) == rows);
  CHECK(streamed("D\n15/1/2024\n", schema) == rows);
  CHECK(streamed("D\n1.2.2024\n", schema)[0][0] == parse_date("2024-02-01"));
  CHECK(streamed(R"({"D": "1/15/2024"})", schema, {.format = FileFormat::JsonLines}) == rows);
  CHECK(streamed(R"({"D": "1/2/2024"})", schema,
                 {.format = FileFormat::JsonLines, .day_first = true})[0][0] ==
        parse_date("2024-02-01"));
}

TEST_CASE("a stream gives the rows before a bad one, whatever ends its lines") {
  for (const char* end : {"\n", "\r\n", "\r"}) {
    const Scratch scratch;
    TextStream stream(scratch.write("a.TSV", fmt::format("x\t1{0}y\t2{0}z\tq{0}w\t3{0}", end)),
                      {{"A", Type::String}, {"B", Type::Long}}, {.header = false});
    CHECK(stream.poll().value().size() == 2);
    CHECK_THROWS_WITH((void)stream.poll(), Contains("line 3"));
  }
}

TEST_CASE("a quoted cell of a stream may span many reads") {
  const std::string lines(300'000, '\n');
  const std::vector<Row> rows = {{"a" + lines + "b", 1.5}, {"c", 2.0}};
  CHECK((trades("Sym,Trade Price\n\"a" + lines + "b\",1.5\nc,2\n") == rows));
  CHECK_THROWS_WITH(trades("Sym,Trade Price\n\"a" + lines), Contains("line 2: a quote is opened"));
}

TEST_CASE("a stream of JSON knows keys by the names that a file's columns get") {
  CHECK(trades(R"({"Sym": "A", "Trade Price": 1.5})", {.format = FileFormat::JsonLines}) ==
        one_trade);
}

TEST_CASE("a stream of JSON passes over other keys, whatever they hold") {
  CHECK(trades(R"({"Sym": "A", "Book": [{"Sym": "B"}, {"Bids": [1]}], "Trade_Price": "1.5"})",
               {.format = FileFormat::JsonLines}) == one_trade);
}

} // namespace
} // namespace tickgraph::testing
