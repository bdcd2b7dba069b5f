#include "tests/operators/formula/examples.hpp"

#include "storage/interner.hpp"

#include <doctest/doctest.h>

#include <thread>

namespace tickgraph::test {
namespace {

TEST_CASE("concatenation and text") {
  check_values({
      {"S + I", "string: Apple7, né😀e-7, 0, nullnull"},
      {"1 + 2 + `a` + 1 + 2", "string: 3a12"},
      {"C + `` + B", "string: atrue, éfalse, Ztrue, nullnull"},
      {"`` + null", "string: null"},
      {"`` + L", "string: 9007199254740993, -1, -9223372036854775808, null"},
      {"`` + F", "string: 0.1, -1.5, NaN, null"},
      {"`` + vec(1e7, 9999999, 0.001, -1.25e-4)[i]", "string: 1.0E7, 9999999.0, 0.001, -1.25E-4"},
      {"`on ` + Day", "string: on 2024-01-31, on 2023-12-31, on 1969-12-28, on null"},
      {"String.valueOf(I).length()", "int: 1, 2, 1, 4"},
      {"Day.toString().length()", "int: 10, 10, 10, null"},
      {"S.concat(R)", "string: AppleApple, né😀ea,b,,c,,, null, null"},
  });
}

TEST_CASE("string methods count code points, and give null on null") {
  check_values({
      {"S.length()", "int: 5, 4, 0, null"},
      {"S.isEmpty()", "bool: false, false, true, null"},
      {"` \\t`.isBlank()", "bool: true"},
      {"S == `` ? null : S.charAt(2)", "char: p, 😀, null, null"},
      {"(S + `xx`).substring(2)", "string: plexx, 😀exx, , llxx"},
      {"S.length() > 2 ? S.substring(1, 3) : S", "string: pp, é😀, , null"},
      {"S.indexOf('e')", "int: 4, 3, -1, null"},
      {"S.indexOf(`p`, 2)", "int: 2, -1, -1, null"},
      {"S.lastIndexOf(`p`)", "int: 2, -1, -1, null"},
      {"S.contains(`pl`)", "bool: true, false, false, null"},
      {"S.startsWith(`né`)", "bool: false, true, false, null"},
      {"S.endsWith(`e`)", "bool: true, true, false, null"},
      {"S.toUpperCase()", "string: APPLE, NÉ😀E, , null"},
      {"`straße ﬁn`.toUpperCase()", "string: STRASSE FIN"},
      {"S.toLowerCase()", "string: apple, né😀e, , null"},
      {"` a b\\n`.trim()", "string: a b"},
      {"S.replace('p', `[]`)", "string: A[][]le, né😀e, , null"},
      {"S.replace(``, `-`)", "string: -A-p-p-l-e-, -n-é-😀-e-, -, null"},
      {"S.equals(R)", "bool: true, false, false, null"},
      {"S.equalsIgnoreCase(`NÉ😀E`)", "bool: false, true, false, null"},
      {"S.compareTo(`App`)", "int: 2, 45, -3, null"},
  });
  check_filters({{"S.contains(`e`)", "1100"}, {"!S.contains(`e`)", "0010"}});
  check_errors(ErrorKind::Evaluation,
               {{"S.substring(1)", "at row key 102: offset 1 is outside ''"},
                {"S.charAt(4)", "at row key 101: offset 4 is outside 'né😀e', whose length is 4"},
                {"S.charAt(-1)", "offset -1"},
                {"S.substring(2, 1)", "before it begins"}});
}

TEST_CASE("regular expressions") {
  check_values({
      {"S.matches(`A.*`)", "bool: true, false, false, null"},
      {"S.matches(`....`)", "bool: false, true, false, null"},
      {"`Apple`.matches(S)", "bool: true, false, false, null"},
      {"S.replaceAll(`(p+)(l)`, `$2$1\\\\$`)", "string: Alpp$e, né😀e, , null"},
      {"S.replaceAll(`p*`, `-`)", "string: -A--l-e-, -n-é-😀-e-, -, null"},
      {"S.replaceAll(`^.`, ``)", "string: pple, é😀e, , null"},
      {"S.replaceFirst(`p`, `<$0>`)", "string: A<p>ple, né😀e, , null"},
      {"R.split(`,`)", "string[]: [Apple], [a, b, , c], null, null"},
      {"S.split(``).length", "int: 5, 4, 1, null"},
      {"`,a`.split(`,`)", "string[]: [, a]"},
      {"len(`,,`.split(`,`))", "long: 0"},
  });
  check_errors(ErrorKind::InvalidArgument,
               {{"S.matches(`(`)", "not a regular expression"},
                {R"(S.replaceFirst(`\\C`, ``))", "would cut a character"}});
  check_errors(ErrorKind::Evaluation, {{"S.matches(S + `(`)", "not a regular expression"},
                                       {"S.replaceAll(`p`, `$1`)", "names no group"}});
  const std::string grow = ".replace(`a`, `" + std::string(10'000, 'a') + "`)";
  CHECK_THROWS_WITH((void)sample().evaluate(sample().column("X = R" + grow + grow)),
                    doctest::Contains("more than 67108864 bytes"));
}

TEST_CASE("parsing numbers") {
  check_values({
      {"parseInt(`+12`)", "int: 12"},
      {"Integer.parseInt((String) null)", "int: null"},
      {"parseByte(`-128`)", "byte: -128"},
      {"parseShort(`300`)", "short: 300"},
      {"parseLong(`9007199254740993`)", "long: 9007199254740993"},
      {"parseFloat(`0.1`)", "float: 0.1"},
      {"parseDouble(` -1.5e3 `)", "double: -1500.0"},
      {"parseBoolean(`TRUE`)", "bool: true"},
  });
  check_errors(ErrorKind::Evaluation, {{"parseInt(S)", "'Apple' is not a number that fits in int"},
                                       {"parseInt(`2147483648`)", "fits in int"},
                                       {"parseDouble(`1.5x`)", "fits in double"}});
}

TEST_CASE("vectors") {
  check_values({
      {"V.size()", "long: 3, 1, 0, null"},
      {"len(V)", "long: 3, 1, 0, null"},
      {"V[0]", "int: 1, 5, null, null"},
      {"V.get(1)", "int: null"},
      {"V[-1]", "int: null"},
      {"primes[J]", "long: 5, null, 2, null"},
      {"R.split(`,`)[3]", "string: null, c, null, null"},
      {"V.subVector(1, 3)", "int[]: [null, 3], [null, null], [null, null], null"},
      {"V.subVector(-1, 1)", "int[]: [null, 1], [null, 5], [null, null], null"},
      {"names.subVector(-3, -2)", "string[]: [null]"},
      {"vec(J, 0.5)", "double[]: [2.0, 0.5], [null, 0.5], [0.0, 0.5], [null, 0.5]"},
      {"array(vec(name, S))[1]", "string: Apple, né😀e, , null"},
      {"V * J", "int[]: [2, null, 6], [null], [], null"},
      {"V / V", "double[]: [1.0, null, 1.0], [1.0], [], null"},
      {"-V", "int[]: [-1, null, -3], [-5], [], null"},
      {"(primes.subVector(-5000, 1) + 1)[5000]", "long: 3"},
  });
  check_errors(ErrorKind::Evaluation, {{"V + primes", "the vectors have 3 and 8 elements"},
                                       {"V * 1000000000", "at element 2: 3 * 1000000000 overflows"},
                                       {"V.subVector(2, 1)", "not a range"},
                                       {"V.subVector(0, Long.MAX_VALUE)", "not a range"}});
  check_errors(ErrorKind::TypeMismatch, {{"I[0]", "does not apply to int and int"},
                                         {"V[0.5]", "does not apply to int[] and double"}});
}

Rows symbols(Interner& interner, const std::vector<Value>& values) {
  Rows rows;
  rows.add("S", interner.recode(Chunk::of(Type::String, values)));
  return rows;
}

TEST_CASE("what is remembered by code follows dictionaries as they grow and change") {
  Interner first;
  Interner second;
  const Rows early = symbols(first, {"a", "bb"});
  const Formula equals = early.filter("S == `c`");
  const Formula upper = early.column("X = S.toUpperCase()");
  CHECK(early.test(equals) == "00");
  const Chunk before = early.evaluate(upper);

  const Rows late = symbols(first, {"c", "A", nullptr});
  CHECK(late.test(equals) == "100");
  const Chunk after = late.evaluate(upper);
  CHECK(after.value(0) == "C");
  CHECK(after.is_null(2));
  CHECK(after.dictionary()->is_distinct());
  CHECK(after.dictionary() == before.dictionary());
  CHECK(after.cells<std::uint32_t>()[1] == before.cells<std::uint32_t>()[0]);

  const Rows other = symbols(second, {"c", "a", "z"});
  CHECK(other.test(equals) == "100");
  CHECK(other.evaluate(upper).value(2) == "Z");
}

TEST_CASE("a string that no needed row has does not fail") {
  Interner interner;
  const Rows bad = symbols(interner, {"1", "x"});
  const Formula formula = bad.column("X = parseInt(S)");
  CHECK_THROWS_WITH((void)bad.evaluate(formula), doctest::Contains("at row key 101"));
  CHECK(symbols(interner, {"1", "2"}).evaluate(formula).value(1) == 2);
}

TEST_CASE("threads share a formula") {
  constexpr std::size_t thread_count = 4;
  constexpr std::size_t rounds = 50;
  Interner interner;
  std::vector<Rows> batches;
  batches.reserve(rounds);
  for (std::size_t round = 0; round < rounds; ++round) {
    batches.push_back(symbols(interner, {std::to_string(round), "7", nullptr}));
  }
  const Formula formula = batches[0].column("X = (S == `7` && k > 0 ? `seven` : S + `!`)");
  std::vector<std::string> found(thread_count * rounds);
  {
    std::vector<std::jthread> threads;
    threads.reserve(thread_count);
    for (std::size_t thread = 0; thread < thread_count; ++thread) {
      threads.emplace_back([&, thread] {
        for (std::size_t round = 0; round < rounds; ++round) {
          found[thread * rounds + round] = batches[round].evaluate(formula).value(0).to_string();
        }
      });
    }
  }
  for (std::size_t at = 0; at < found.size(); ++at) {
    CHECK(found[at] == (at % rounds == 7 ? "seven" : std::to_string(at % rounds) + "!"));
  }
}

} // namespace
} // namespace tickgraph::test
