#include "tests/operators/formula/examples.hpp"

#include <doctest/doctest.h>

namespace tickgraph::test {
namespace {

std::string repeat(const std::string& part, int times) {
  std::string text;
  for (int time = 0; time < times; ++time) {
    text += part;
  }
  return text;
}

TEST_CASE("literals") {
  check_values({
      {"12", "int: 12"},
      {"12L", "long: 12"},
      {"0x1F", "int: 31"},
      {"0x1e+1", "int: 31"},
      {"0xFFFFFFFFFFFFFFFFL", "long: -1"},
      {"-0b11", "int: -3"},
      {"1_000", "int: 1000"},
      {"2147483648", "long: 2147483648"},
      {"-2147483648", "int: -2147483648"},
      {"-9223372036854775808", "long: -9223372036854775808"},
      {"1.5", "double: 1.5"},
      {".5e-1", "double: 0.05"},
      {"1e3", "double: 1000.0"},
      {"2d", "double: 2.0"},
      {"1.5f", "float: 1.5"},
      {"true", "bool: true"},
      {"`a\"b`", "string: a\"b"},
      {R"("a\t\\\u00e9\uD83D\uDE00")", "string: a\t\\é😀"},
      {"'a'", "char: a"},
      {"'😀'", "char: 😀"},
      {R"('\'')", "char: '"},
      {"'2024-01-02T09:30:00 ET'", "instant: 2024-01-02T14:30:00Z"},
      {"'1704205800'", "instant: 2024-01-02T14:30:00Z"},
      {"'1704205800000000'", "instant: 2024-01-02T14:30:00Z"},
      {"'-PT5M'", "duration: -PT5M"},
      {"'PT01:30:00'", "duration: PT1H30M"},
      {"'P1D'", "string: P1D"},
      {"'2024-01-02'", "date: 2024-01-02"},
      {"'09:30:00'", "time: 09:30:00"},
      {"'PT'", "string: PT"},
      {"NULL_INT", "int: null"},
      {"(String) null", "string: null"},
      {"DAY / HOUR + MINUTE / SECOND", "double: 84.0"},
      {"Math.PI", "double: 3.141592653589793"},
      {"Integer.MAX_VALUE", "int: 2147483647"},
      {"MIN_INT", "int: -2147483647"},
      {"-0.0", "double: -0.0"},
      {"Double.NaN", "double: NaN"},
  });
}

TEST_CASE("precedence and grouping") {
  check_values({
      {"1 + 2 * 3", "int: 7"},
      {"10 - 3 - 2", "int: 5"},
      {"2 * 7 % 4", "int: 2"},
      {"1 - -2", "int: 3"},
      {"(int) 2.9 * 2", "int: 4"},
      {"(I) - 1", "int: 6, -8, -1, null"},
      {"1 | 6 ^ 3 & 5", "int: 7"},
      {"1 < 2 == 2 < 3", "bool: true"},
      {"true || true && false", "bool: true"},
      {"!false && false", "bool: false"},
      {"false ? 1 : true ? 2 : 3", "int: 2"},
      {"I = 7", "bool: true, false, false, false"},
      {"-S.length()", "int: -5, -4, 0, null"},
  });
}

TEST_CASE("parameters and row variables") {
  check_values({
      {"I + limit", "double: 13.5, -0.5, 6.5, null"},
      {"code", "string: I > 0"},
      {"I + nothing", "int: null"},
      {"i", "int: 0, 1, 2, 3"},
      {"ii", "long: 0, 1, 2, 3"},
      {"k % 4", "long: 0, 1, 2, 3"},
  });
  CHECK(sample().evaluate(sample().column("X = k")).value(1) == 101);
}

TEST_CASE("a formula tells what it reads") {
  const Formula formula = sample().column(" Sum=D + I * D");
  CHECK(formula.name() == "Sum");
  CHECK(formula.text() == " Sum=D + I * D");
  CHECK(formula.columns() == std::vector<std::size_t>{7, 0});
  CHECK(!formula.is_alias());
  CHECK(sample().column(" D ").name() == "D");
  CHECK(sample().column("X = (D)").is_alias());

  const auto uses = [](const std::string& text) {
    const FormulaUses found = sample().column("X = " + text).uses();
    return std::string(found.positions ? "positions" : "") + (found.row_keys ? "keys" : "") +
           (found.random ? "random" : "") + (found.clock ? "clock" : "");
  };
  CHECK(uses("I + 1").empty());
  CHECK(uses("ii") == "positions");
  CHECK(uses("k") == "keys");
  CHECK(uses("randomInt(0, 5)") == "random");
  CHECK(uses("today()") == "clock");

  Rows rows;
  rows.add("unit price", Type::Int, {1});
  rows.add("größe", Type::Int, {2});
  CHECK(rows.column("unit price").is_alias());
  CHECK(rows.evaluate(rows.column("X = größe + 1")).value(0) == 3);
}

TEST_CASE("an error quotes the formula and marks the place") {
  CHECK_THROWS_WITH((void)sample().column("X = `é😀` + Zoen"),
                    "unknown column or parameter 'Zoen'; did you mean 'Zone'?\n"
                    "  X = `é😀` + Zoen\n"
                    "              ^^^^");
  CHECK_THROWS_WITH((void)sample().column("X = 1 +\n\x1b"), "unexpected character ' '\n"
                                                            "  X = 1 +  \n"
                                                            "          ^");
  CHECK_THROWS_WITH((void)sample().column("Zoen"), doctest::Contains("unknown column 'Zoen'"));
  CHECK_THROWS_WITH((void)sample().column("I + 1"), doctest::Contains("Name = expression"));
  CHECK_THROWS_WITH((void)sample().column(""), doctest::Contains("Name = expression"));
  CHECK_THROWS_WITH((void)sample().column("ii = 1"), doctest::Contains("reserved word"));
  check_errors(ErrorKind::UnknownName, {
                                           {"limt", "did you mean 'limit'?"},
                                           {"MINUET", "did you mean 'MINUTE'?"},
                                           {"sqr(2)", "did you mean 'sqrt'?"},
                                           {"S.lenght()", "did you mean 'length'?"},
                                       });
  check_errors(ErrorKind::TypeMismatch, {
                                            {"null", "NULL_INT"},
                                            {"I > 0 ? null : null", "NULL_INT"},
                                            {"sqrt(S)", "'sqrt' takes (double), not (string)"},
                                            {"I.trim()", "counting its receiver, not (int)"},
                                        });
}

TEST_CASE("bad syntax") {
  check_errors(ErrorKind::InvalidArgument, {
                                               {"", "expected a value but the formula ends"},
                                               {"(1", "expected ')'"},
                                               {"1 2", "found '2'"},
                                               {"B ? 1", "expected ':'"},
                                               {"S.", "expected a name"},
                                               {"+1", "found '+'"},
                                               {"I << 1", "no operator '<<'"},
                                               {"I++", "no operator '++'"},
                                               {"~I", "no operator '~'"},
                                               {"`abc", "never closed"},
                                               {"`abc\\`", "never closed"},
                                               {"`\\d`", "unknown escape"},
                                               {"`\\uD83D`", "surrogate"},
                                               {"`\xff`", "not UTF-8"},
                                               {"1x", "not a number"},
                                               {"0x", "not a number"},
                                               {"010", "octal"},
                                               {"9223372036854775808", "out of range"},
                                               {"1e999", "out of range"},
                                               {"'AAPL'", "write a string as `AAPL`"},
                                               {"''", "single quotes"},
                                               {"'2024-01-02T09:30'", "no time zone"},
                                               {"'2024-13-02'", "not a date"},
                                               {"'P1X'", "not a period"},
                                               {"I_[ii - 1]", "other rows"},
                                               {"I in 1, 2", "whole filter"},
                                           });
}

TEST_CASE("length and nesting are limited") {
  check_values({
      {repeat("(", 200) + "J" + repeat(")", 200), "int: 2, null, 0, null"},
      {repeat("abs(", 190) + "J" + repeat(")", 190), "int: 2, null, 0, null"},
      {repeat("I == 1 ? 1 : ", 190) + "2", "int: 2"},
      {"J" + repeat(" + J", 500), "int: 1002, null, 0, null"},
      {"B" + repeat(" == true", 240), "bool: true, false, true, false"},
      {"J == 2" + repeat(" || J == 1", 5000), "bool: true, false, false, false"},
  });
  check_errors(ErrorKind::InvalidArgument,
               {
                   {repeat("(", 201) + "J" + repeat(")", 201), "nests more than 200"},
                   {"J" + repeat(" + J", 501), "chains more than 500"},
                   {repeat("(", 30000), "nests more than 200"},
                   {repeat("!", 30000), "nests more than 200"},
                   {repeat("(int)", 10000), "nests more than 200"},
                   {repeat("V[", 10000), "nests more than 200"},
                   {repeat("B?1:", 10000), "nests more than 200"},
                   {repeat("J+", 30000), "chains more than 500"},
                   {"S" + repeat(".trim()", 5000), "chains more than 500"},
                   {repeat(" ", 70000), "the limit is 65536"},
               });
}

} // namespace
} // namespace tickgraph::test
