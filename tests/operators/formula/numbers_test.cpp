#include "tests/operators/formula/examples.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <set>

namespace tickgraph::test {
namespace {

TEST_CASE("mathematics") {
  check_values({
      {"sqrt(I + 2)", "double: 3.0, NaN, 1.4142135623730951, null"},
      {"floor(D)", "double: 2.0, -0.0, NaN, null"},
      {"ceil(F)", "double: 1.0, -1.0, NaN, null"},
      {"rint(D)", "double: 2.0, -0.0, NaN, null"},
      {"round(D)", "long: 3, 0, 0, null"},
      {"round(F)", "long: 0, -1, 0, null"},
      {"round(0.49999999999999994)", "long: 0"},
      {"round(L)", "long: 9007199254740993, -1, -9223372036854775808, null"},
      {"abs(H)", "short: 300, 2, 0, null"},
      {"Math.abs(I)", "int: 7, 7, 0, null"},
      {"abs(F)", "float: 0.1, 1.5, NaN, null"},
      {"abs(-D)", "double: 2.5, 0.0, NaN, null"},
      {"signum(F)", "int: 1, -1, null, null"},
      {"signum(I)", "int: 1, -1, 0, null"},
      {"pow(I, J)", "double: 49.0, null, 1.0, null"},
      {"pow(1, NaN)", "double: NaN"},
      {"log(I - 6)", "double: 0.0, NaN, NaN, null"},
      {"hypot(3, 4) + cbrt(8) + log10(1000)", "double: 10.0"},
      {"(float) vec(sin(1), cos(1), tan(1))[i]", "float: 0.84147096, 0.5403023, 1.5574077, null"},
      {"(float) vec(asin(1), acos(0.5), atan(1), atan2(1, -1))[i]",
       "float: 1.5707964, 1.0471976, 0.7853982, 2.3561945"},
      {"(float) vec(sinh(1), cosh(1), tanh(1), exp(1))[i]",
       "float: 1.1752012, 1.5430807, 0.7615942, 2.7182817"},
      {"(float) vec(log1p(1), expm1(1), toRadians(180), toDegrees(Math.PI))[i]",
       "float: 0.6931472, 1.7182819, 3.1415927, 180.0"},
      {"clamp(I, -1, 5)", "int: 5, -1, 0, null"},
      {"clamp(5, J, 3)", "int: 3"},
      {"clamp(D, 1, 2)", "double: 2.0, 1.0, NaN, null"},
  });
  check_errors(ErrorKind::Evaluation, {{"abs(Y)", "at row key 101: the result overflows"},
                                       {"abs(L)", "overflows long"},
                                       {"round(1e19)", "does not fit in long"},
                                       {"clamp(I, 2, 1)", "bounds in order"}});
}

TEST_CASE("bins") {
  check_values({
      {"lowerBin(I, 5)", "int: 5, -10, 0, null"},
      {"upperBin(I, 5)", "int: 10, -5, 0, null"},
      {"lowerBin(I, 5, 2)", "int: 7, -8, -3, null"},
      {"upperBin(I, 5L, -1)", "long: 9, -6, 4, null"},
      {"lowerBin(ii, 2)", "long: 0, 0, 2, 2"},
      {"upperBin(ii, 2)", "long: 0, 2, 2, 4"},
      {"lowerBin(11, i + 2)", "int: 10, 9, 8, 10"},
      {"lowerBin(F, 1)", "float: 0.0, -2.0, NaN, null"},
      {"upperBin(D, 2, 0.25)", "double: 4.25, 0.25, NaN, null"},
  });
  check_errors(ErrorKind::Evaluation, {{"lowerBin(I, 0)", "must be positive, not 0"},
                                       {"upperBin(D, -1)", "must be positive"},
                                       {"upperBin(Big, 10)", "at row key 101"},
                                       {"lowerBin(L, 10)", "at row key 102"}});
}

TEST_CASE("null and NaN") {
  check_values({
      {"isNull(D)", "bool: false, false, false, true"},
      {"isNull(S)", "bool: false, false, false, true"},
      {"isNull(null)", "bool: true"},
      {"isNaN(F)", "bool: false, false, true, false"},
      {"isInf(I / 0)", "bool: true, true, false, false"},
      {"isFinite(D)", "bool: true, true, false, false"},
      {"inRange(I, -7, 0)", "bool: false, true, true, false"},
      {"inRange(D, 0, 2.5)", "bool: true, true, false, false"},
      {"replaceIfNull(J, I)", "int: 2, -7, 0, null"},
      {"replaceIfNull(J, 0.5)", "double: 2.0, 0.5, 0.0, 0.5"},
      {"replaceIfNull(null, I)", "int: 7, -7, 0, null"},
      {"replaceIfNull(S, `?`)", "string: Apple, né😀e, , ?"},
      {"replaceIfNaN(D, 1)", "double: 2.5, -0.0, 1.0, null"},
      {"replaceIfNaN(I, 1)", "int: 7, -7, 0, null"},
      {"replaceIfNullOrNaN(F, 1)", "float: 0.1, -1.5, 1.0, 1.0"},
      {"replaceIfNonFinite(1 / D, 9)", "double: 0.4, 9.0, 9.0, 9.0"},
  });
}

TEST_CASE("functions of a list skip nulls") {
  check_values({
      {"sum(I, J, Y, H)", "long: 409, -137, 0, null"},
      {"sum(I, D)", "double: 9.5, -7.0, NaN, null"},
      {"sum(Long.MAX_VALUE, 1, -2)", "long: 9223372036854775806"},
      {"product(I, J)", "long: 14, -7, 0, null"},
      {"product(Long.MAX_VALUE, 2, 0)", "long: 0"},
      {"product(D, 2)", "double: 5.0, -0.0, NaN, 2.0"},
      {"avg(I, J)", "double: 4.5, -7.0, 0.0, null"},
      {"avg(D, 1)", "double: 1.75, 0.5, NaN, 1.0"},
      {"median(I, D, 1)", "double: 2.5, -0.0, NaN, 1.0"},
      {"median(I, J)", "double: 4.5, -7.0, 0.0, null"},
      {"count(I, J, S)", "long: 3, 2, 3, 0"},
      {"min(I, J)", "int: 2, -7, 0, null"},
      {"max(J, I, null)", "int: 7, -7, 0, null"},
      {"max(J, 1)", "int: 2, 1, 1, 1"},
      {"min(Y, H)", "short: 100, -128, 0, null"},
      {"Math.min(1, D)", "double: 1.0, -0.0, NaN, 1.0"},
      {"max(D, 1)", "double: 2.5, 1.0, NaN, 1.0"},
      {"max(Day, '2024-01-01')", "date: 2024-01-31, 2024-01-01, 2024-01-01, 2024-01-01"},
  });
  check_errors(ErrorKind::Evaluation,
               {{"sum(L, -1)", "at row key 102"}, {"product(L, L, L, L)", "overflows long"}});
  check_errors(ErrorKind::TypeMismatch, {{"sum()", "not ()"}, {"min(S, R)", "numbers or times"}});
}

TEST_CASE("random values follow the seed, the call and the row key") {
  Rows rows;
  rows.add("Zero", Chunk::repeat(0, block_rows));
  const Formula formula = rows.column("X = random()");
  const Chunk first = rows.evaluate(formula);
  CHECK(rows.evaluate(formula).value(9) == first.value(9));
  CHECK(rows.test(rows.filter("random() == random()")).find('1') == std::string::npos);
  ++rows.first_key;
  CHECK(rows.evaluate(formula).value(8) == first.value(9));
  ++rows.random_seed;
  CHECK(rows.evaluate(formula).value(8) != first.value(9));
}

TEST_CASE("random values have their ranges and means") {
  Rows rows;
  rows.add("Zero", Chunk::repeat(0, block_rows));
  const struct {
    std::string formula;
    double low, high, mean, tolerance;
  } examples[] = {{"random()", 0, 1, 0.5, 0.02},
                  {"randomInt(-2, 3)", -2, 3, 0, 0.1},
                  {"randomLong(Long.MIN_VALUE, Long.MAX_VALUE)", -0x1p63, 0x1p63, 0, 4e17},
                  {"randomDouble(10, 20)", 10, 20, 15, 0.2},
                  {"randomFloat(10, 20)", 10, 20, 15, 0.2},
                  {"randomBool() ? 1 : 0", 0, 2, 0.5, 0.04},
                  {"randomGaussian(5, 2)", -9, 19, 5, 0.15},
                  {"pow(randomGaussian(0, 2), 2)", 0, 200, 4, 0.4}};
  for (const auto& example : examples) {
    INFO(example.formula);
    const Chunk values = rows.evaluate(rows.column("X = (double) (" + example.formula + ")"));
    const std::multiset<double> drawn(values.cells<double>().begin(), values.cells<double>().end());
    double mean = 0;
    for (const double value : drawn) {
      mean += value / block_rows;
    }
    CHECK(*drawn.begin() >= example.low);
    CHECK(*drawn.rbegin() < example.high);
    CHECK(std::fabs(mean - example.mean) < example.tolerance);
  }
  check_errors(ErrorKind::Evaluation, {{"randomInt(3, 3)", "from 3 to 3"},
                                       {"randomInt(0, 3000000000)", "use randomLong"},
                                       {"randomDouble(0, NaN)", "must be finite"}});
}

} // namespace
} // namespace tickgraph::test
