#include "tests/operators/formula/examples.hpp"

#include <doctest/doctest.h>

namespace tickgraph::test {
namespace {

TEST_CASE("arithmetic") {
  check_values({
      {"I + J", "int: 9, null, 0, null"},
      {"1 - I", "int: -6, 8, 1, null"},
      {"Y * H", "int: 30000, 256, 0, null"},
      {"C + 1", "int: 98, 234, 91, null"},
      {"I * 2L", "long: 14, -14, 0, null"},
      {"1L + F", "float: 1.1, -0.5, NaN, null"},
      {"I + D", "double: 9.5, -7.0, NaN, null"},
      {"D + NULL_INT", "double: null"},
      {"I / J", "double: 3.5, null, NaN, null"},
      {"I / 0", "double: Infinity, -Infinity, NaN, null"},
      {"I / 2f", "float: 3.5, -3.5, 0.0, null"},
      {"I % 4", "int: 3, -3, 0, null"},
      {"L % -1", "long: 0, 0, 0, null"},
      {"D % 2", "double: 0.5, -0.0, NaN, null"},
      {"1.0 % 0", "double: NaN"},
      {"-I", "int: -7, 7, 0, null"},
      {"-D", "double: -2.5, 0.0, NaN, null"},
      {"-(D * D)", "double: -6.25, -0.0, NaN, null"},
      {"I & 3", "int: 3, 1, 0, null"},
      {"I | 8L", "long: 15, -7, 8, null"},
      {"I ^ J", "int: 5, null, 0, null"},
      {"B ^ true", "bool: false, true, false, null"},
      {"B & I > 0 | false", "bool: true, false, false, null"},
      {"Big * 1", "int: 1, 2147483647, -2147483648, 0"},
      {"(long) Big + 1", "long: 2, 2147483648, -2147483647, 1"},
      {"Big + J", "int: 3, null, -2147483648, null"},
  });
  check_errors(ErrorKind::TypeMismatch, {{"B + 1", "'+' does not apply to bool and int"},
                                         {"D & 1", "'&' does not apply to double and int"},
                                         {"-S", "'-' does not apply to string"}});
}

TEST_CASE("overflow fails the first row that has it") {
  check_errors(ErrorKind::Evaluation,
               {
                   {"Big + 1", "at row key 101: 2147483647 + 1 overflows int; cast an operand "
                               "first, as in (long) X\n  X = Big + 1\n          ^"},
                   {"Big - 1", "at row key 102: -2147483648 - 1 overflows int"},
                   {"Big * -1", "at row key 102"},
                   {"-L", "overflows long"},
                   {"L * 1024", "at row key 100: 9007199254740993 * 1024 overflows long"},
                   {"L + -1", "at row key 102"},
                   {"(Big - 1) / (Big + 1)", "at row key 101"},
                   {"I % J", "at row key 102: 0 % 0 has no value"},
                   {"I == 0 ? 1 % 0 : 1", "at row key 102"},
               });
}

TEST_CASE("casts") {
  check_values({
      {"(double) I", "double: 7.0, -7.0, 0.0, null"},
      {"(float) D", "float: 2.5, -0.0, NaN, null"},
      {"(byte) I", "byte: 7, -7, 0, null"},
      {"(int) (I / 2)", "int: 3, -3, 0, null"},
      {"(short) (I * 0.9f)", "short: 6, -6, 0, null"},
      {"(int) -2147483648.9", "int: -2147483648"},
      {"(byte) 127.9", "byte: 127"},
      {"(int) C", "int: 97, 233, 90, null"},
      {"(char) (C + 1)", "char: b, ê, [, null"},
      {"isNaN(D) ? 0 : (long) D", "long: 2, 0, 0, null"},
  });
  check_errors(ErrorKind::Evaluation, {
                                          {"(byte) H", "300 does not fit in byte"},
                                          {"(int) L", "does not fit in int"},
                                          {"(int) D", "at row key 102: NaN does not fit"},
                                          {"(int) 2147483648.0", "does not fit"},
                                          {"(long) 9223372036854775808.0", "does not fit"},
                                          {"(char) I", "-7 is not a Unicode code point"},
                                      });
  check_errors(ErrorKind::TypeMismatch, {{"(int) B", "cannot cast bool to int; write X ? 1 : 0"},
                                         {"(boolean) I", "X != 0"},
                                         {"(long) T", "epochNanos"},
                                         {"(String) I", "String.valueOf"}});
}

TEST_CASE("comparisons put null lowest and NaN nowhere") {
  check_filters({
      {"I < 5", "0111"},
      {"I <= -7", "0101"},
      {"I > 0", "1000"},
      {"0 <= I", "1010"},
      {"I != 7", "0111"},
      {"I == null", "0001"},
      {"I != NULL_DOUBLE", "1110"},
      {"I > null", "1110"},
      {"I <= null", "0001"},
      {"I == J", "0011"},
      {"J < I", "1100"},
      {"J <= I", "1111"},
      {"I < J", "0000"},
      {"D == 0", "0100"},
      {"D < 0.0", "0001"},
      {"D >= 0.0", "1100"},
      {"D == D", "1101"},
      {"D != NaN", "1111"},
      {"D < NaN", "0000"},
      {"E < D", "0100"},
      {"D <= E", "1000"},
      {"null < D", "1100"},
      {"Y < H", "1100"},
      {"B == true", "1010"},
      {"B < true", "0101"},
      {"C >= 'a'", "1100"},
      {"C == `Z`", "0010"},
      {"now() > '2024-01-01T00:00Z'", "1111"},
  });
}

TEST_CASE("comparisons across types") {
  check_filters({
      {"I > limit", "1000"},
      {"I < 0.5", "0111"},
      {"L > E", "1110"},
      {"L > 9007199254740992.0", "1000"},
      {"E < 9007199254740993", "1110"},
      {"L == E", "1000"},
      {"Big < 2147483648f", "1111"},
      {"F == 0.1", "1000"},
      {"-1.5 >= F", "0101"},
      {"F == tenth", "0000"},
      {"T >= from", "1100"},
      {"Day < `2024-01-01`", "0111"},
      {"Span < 'P1D'", "1111"},
      {"V == vec(5)", "0100"},
      {"Raw > `a`", "1000"},
  });
  check_filter_errors(ErrorKind::TypeMismatch, {{"S == 1", "cannot compare string with int"},
                                                {"B < 1", "cannot compare bool with int"},
                                                {"V < V", "cannot compare int[] with int[]"},
                                                {"I + 1", "a filter must be a bool"}});
}

TEST_CASE("comparisons of strings") {
  check_filters({
      {"S == 'Apple'", "1000"},
      {"S in 'Apple', 'P1D'", "1000"},
      {"S == name", "1000"},
      {"`` == S", "0010"},
      {"S != `absent`", "1111"},
      {"S == null", "0001"},
      {"S == R", "1001"},
      {"S == S", "1111"},
      {"S > R", "0110"},
      {"S < `B`", "1011"},
      {"S >= 'n'", "0100"},
      {"`\\uFFFF` < `😀`", "1111"},
  });
}

TEST_CASE("logic") {
  check_values({
      {"!B", "bool: false, true, false, null"},
      {"I >= 0 && J > 0", "bool: true, false, false, false"},
      {"I < 0 || J > 0 || false", "bool: true, true, false, true"},
      {"I != null && B", "bool: true, false, true, false"},
      {"J != 0 && I % J == 1", "bool: true, false, false, false"},
      {"Big > 1 || Big + 1 > 0", "bool: true, true, false, true"},
      {"false && 1 % 0 == 0", "bool: false"},
      {"S.isEmpty() || I == 7", "bool: true, false, true, null"},
      {"S.isEmpty() || I == null", "bool: false, false, true, true"},
      {"!S.isEmpty() && I < 0", "bool: false, true, false, null"},
      {"S.isEmpty() && I == 0", "bool: false, false, true, false"},
  });
  check_filters({{"B", "1010"}, {"!B", "0100"}, {"null", "0000"}, {"true", "1111"}});
  check_errors(ErrorKind::Evaluation, {{"B && true", "at row key 103: this condition is null"},
                                       {"false || !B", "this condition is null"},
                                       {"B ? 1 : 2", "this condition is null"}});
  check_errors(ErrorKind::TypeMismatch,
               {{"I && B", "a side of '&&' must be a bool"}, {"!I", "must be a bool"}});
}

TEST_CASE("the ternary") {
  check_values({
      {"I > 0 ? 1 : 2", "int: 1, 2, 2, 2"},
      {"I < 0 ? J : 0.5", "double: 0.5, null, 0.5, null"},
      {"I > 0 ? null : L", "long: null, -1, -9223372036854775808, null"},
      {"I > 0 ? Y : H", "short: 100, -2, 0, null"},
      {"I > 0 ? C : Y", "int: 97, -128, 0, null"},
      {"I > 0 ? false : B", "bool: false, false, true, null"},
      {"I > 0 ? `up` : I < 0 ? `down` : `flat`", "string: up, down, flat, down"},
      {"I > 0 ? `up` : S", "string: up, né😀e, , null"},
      {"I == 0 ? S : R", "string: Apple, a,b,,c,,, , null"},
      {"I > 0 ? null : S", "string: null, né😀e, , null"},
      {"J == 0 ? null : I % J", "int: 1, null, null, null"},
      {"I > 99 ? 1 % 0 : I", "int: 7, -7, 0, null"},
      {"S.isEmpty() ? 1 : 2", "int: 2, 2, 1, null"},
      {"((String) null).isEmpty() ? S : R", "string: null"},
      {"I > 0 ? 'P1D' : 'P2D'", "duration: PT24H, PT48H, PT48H, PT48H"},
  });
  check_errors(ErrorKind::TypeMismatch, {{"B ? 1 : `a`", "int and string, which have no common"}});
}

TEST_CASE("matches") {
  check_filters({
      {"I in 7, -7", "1100"},
      {"I NOT IN 7", "0111"},
      {"I not in 7, null", "0110"},
      {"I in 7.5, 0.0, 4294967303, NaN", "0010"},
      {"I in primes, 0, null", "1011"},
      {"I in none", "0000"},
      {"I not in none", "1111"},
      {"Y in 356, -128", "0100"},
      {"D in NaN, 0", "0110"},
      {"D in 0.0", "0100"},
      {"F in 0.1", "1000"},
      {"B in false, null", "0101"},
      {"C in 'a', `Z`", "1010"},
      {"T in '2024-01-01T02:00Z'", "0100"},
      {"S in `Apple`, ``", "1010"},
      {"S in names", "1001"},
      {"S not in `a`, `b`, `c`, `d`, `e`, `f`, name", "0111"},
      {"S icase in `APPLE`, `NÉ😀E`", "1100"},
      {"S icase not in `apple`, null", "0110"},
  });
  check_filter_errors(ErrorKind::InvalidArgument, {{"I in J", "literals and parameters"},
                                                   {"I in", "expected a value"},
                                                   {"I in 1 && B", "expected the end"},
                                                   {"B && I in 1", "whole filter"}});
  check_filter_errors(ErrorKind::TypeMismatch, {{"I in `a`", "cannot match the string 'a'"},
                                                {"I icase in 1", "needs a string"}});
}

} // namespace
} // namespace tickgraph::test
