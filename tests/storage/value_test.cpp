#include <tickgraph/batch.hpp>
#include <tickgraph/error.hpp>

#include <doctest/doctest.h>

#include <limits>

namespace tickgraph {

TEST_CASE("a value converts only where nothing is lost") {
  CHECK(Value(127).to(Type::Byte).type() == Type::Byte);
  CHECK_THROWS_WITH_AS((void)Value(128).to(Type::Byte), "expected byte but found the int '128'",
                       Error);
  CHECK(Value(1LL << 53).to(Type::Double) == 9007199254740992.0);
  CHECK_THROWS_AS((void)Value((1LL << 53) + 1).to(Type::Double), Error);
  CHECK_THROWS_AS((void)Value(1.0).to(Type::Long), Error);
  CHECK_THROWS_AS((void)Value(1e300).to(Type::Float), Error);
  CHECK_THROWS_AS((void)Value(true).to(Type::Int), Error);
}

TEST_CASE("the least integer is a value, and nested vectors keep their nulls") {
  const Value least = std::numeric_limits<std::int64_t>::min();
  const Value words = Value::vector(Type::String, {"", nullptr, "b"});
  const Value nested =
      Value::vector(words.type(), {words, nullptr, Value::vector(Type::String, {})});
  CHECK(Chunk::repeat(least, 2).value(1) == least);
  CHECK(Chunk::repeat(nested, 2).value(1).to_string() == "[[, null, b], null, []]");
  CHECK(Type::parse("string[][]") == nested.type());
}

TEST_CASE("vectors nest only so deep") {
  std::string name = "long";
  for (int depth = 1; depth <= 1'000'000; ++depth) {
    name += "[]";
    if (depth == 32) {
      CHECK(Type::parse(name).name() == name);
    } else if (depth == 33 || depth == 256 || depth == 1'000'000) {
      CHECK_THROWS_WITH(Type::parse(name), "vectors can lie at most 32 deep in each other");
    }
  }
}

TEST_CASE("bad rows are refused with their place") {
  const Schema schema = {{"Sym", Type::String}, {"Size", Type::Long}};
  CHECK_THROWS_WITH(Batch(schema, {{"a", 1}, {"b", 1.5}}),
                    "row 2, column 'Size': expected long but found the double '1.5'");
  CHECK_THROWS_WITH(Batch(schema, {{"a"}}), "row 1 has 1 values for 2 columns");
  CHECK_THROWS_WITH((void)schema.index_of("Szie"), "unknown column 'Szie'; did you mean 'Size'?");
}

} // namespace tickgraph
