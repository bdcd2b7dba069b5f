#include <tickgraph/print.hpp>

#include <doctest/doctest.h>

#include <sstream>

namespace tickgraph {
namespace {

TEST_CASE("columns line up by display width, and numbers by their points") {
  const Batch batch({{"Name", Type::String}, {"Price", Type::Double}, {"N", Type::Int}},
                    {{"日本語", 1.25, 1}, {"e\u0301", 100.5, nullptr}, {"", 2.0, -20}});
  CHECK(to_string(batch) == "Name     Price     N\n"
                            "string  double   int\n"
                            "------  ------  ----\n"
                            "日本語    1.25     1\n"
                            "e\u0301       100.5   null\n"
                            "\"\"        2.0    -20\n"
                            "(3 rows)\n");
  CHECK(fmt::format("{}", batch) == to_string(batch));
  CHECK((std::ostringstream() << batch).str() == to_string(batch));
}

TEST_CASE("a long table shows its ends, and a wide cell its start") {
  const Batch batch({{"S", Type::String}}, {{"abcdefghi"}, {"b"}, {"c"}, {"d"}, {"null"}});
  CHECK(to_string(batch, {.max_rows = 3, .max_cell_width = 6}) ==
        "S\nstring\n------\nabc...\nb\n...\n\"null\"\n(5 rows)\n");
  CHECK(to_string(Batch()) == "(0 rows)\n");
}

TEST_CASE("nothing that a terminal acts on is printed") {
  CHECK(printable("a\n\t\x1b[0m\x7f\xff\u009b\u2028é") == R"(a\n\t\x1b[0m\x7f\xff\u009b\u2028é)");
  CHECK(to_string(Batch({{"\a", Type::String}}, {{"\r"}})) ==
        "\\x07\nstring\n------\n\\r\n(1 row)\n");
}

} // namespace
} // namespace tickgraph
