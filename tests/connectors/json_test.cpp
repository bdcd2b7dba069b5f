#include "tests/connectors/reading.hpp"
#include "tests/storage/every_type.hpp"

#include <fmt/format.h>

namespace tickgraph::testing {
namespace {

std::string read(const std::string& text, const JsonOptions& options = {}) {
  const Scratch scratch;
  return summary(*open_json_lines(scratch.write("a.jsonl", text), options));
}

/// Reads an object for each of these values of X.
std::string read_values(const std::vector<std::string>& values, const JsonOptions& options = {}) {
  return read(fmt::format("{{\"X\": {}}}", fmt::join(values, "}\n{\"X\": ")), options);
}

#define CHECK_REFUSED(call, message) CHECK_THROWS_WITH_AS(call, doctest::Contains(message), Error)

TEST_CASE("JSON Lines as people save them read as the clean file") {
  for (const char* text : {
           "{\"Trade Price\":1.5,\"N\":2}\n{\"Trade Price\":3}\n",
           "\ufeff{\"Trade Price\":1.5,\"N\":2}\r\n\r\n  {\"N\":null,\"Trade Price\":3}\t",
           "{\"Trade\\u0020Price\":15e-1,\"N\":2}\n{\"Trade Price\":\"3\",\"N\":\"n/a\"}\n",
           "{\"Trade Price\":1.5,\"N\":2}\n{\"Trade Price\":3,\"N\":\"\"}\n",
       }) {
    INFO(std::string(text));
    CHECK(read(text) == "Trade_Price double, N long | 1.5, 2 | 3.0, null");
  }
  CHECK_REFUSED(read_values({"\"caf\xe9\""}), "line 1: the text is not UTF-8; name its encoding");
  CHECK(read_values({"\"caf\xe9\""}, {.encoding = "latin1"}) == "X string | <café>");
}

TEST_CASE("JSON numbers lose no digit") {
  CHECK(read_values({"9007199254740993", "-1"}) == "X long | 9007199254740993 | -1");
  CHECK(read_values({"18446744073709551615", "1"}) == "X string | <18446744073709551615> | <1>");
  CHECK(read_values({"12345", R"("00501")"}) == "X string | <12345> | <00501>");
  CHECK_REFUSED(read_values({"0.5", "9007199254740993"}),
                "line 2, column 'X': '9007199254740993' would be rounded");
  CHECK_REFUSED(read_values({"[9007199254740993, 0.5]"}), "would be rounded");
  CHECK_REFUSED(read_values({"1.5", R"("1,234")"}),
                "line 2, column 'X': '1,234' may have a decimal");
  CHECK(read_values({"1200.0"}, {.types = {{"X", Type::Int}}}) == "X int | 1200");
}

TEST_CASE("a late JSON value widens its column or is refused with its line") {
  std::vector<std::string> values(100'000, "1");
  values.back() = "2.5";
  CHECK(read_values(values).ends_with("| 1.0 | 2.5"));
  CHECK_REFUSED(read_values(values, {.types = {{"X", Type::Long}}}), "line 100000, column 'X'");
  values.back() = R"("-")";
  CHECK_REFUSED(read_values(values), "line 100000, column 'X': '-' is among values that are");
  CHECK(read_values(values, {.null_values = {{"-"}}}).ends_with("| 1 | null"));
}

TEST_CASE("JSON strings stay as they are, unless a type is given") {
  CHECK(read_values({R"("1.5")", R"("2")"}) == "X string | <1.5> | <2>");
  CHECK(read_values({R"("true")"}) == "X string | <true>");
  CHECK(read_values({R"("NA")", R"("NULL")", R"("")", R"("'=1")", R"(" a ")"}) ==
        "X string | <NA> | <NULL> | <> | <'=1> | < a >");
  CHECK(read_values({R"("1.5")", R"("$2")"}, {.types = {{"X", Type::Double}}}) ==
        "X double | 1.5 | 2.0");
  CHECK(read_values({"1.50", "true"}, {.types = {{"X", Type::String}}}) ==
        "X string | <1.50> | <true>");
}

TEST_CASE("dates and times in JSON are spelled as in CSV") {
  for (const char* date : {"2024-01-31", "2024/1/31", "31.01.2024", "1/31/2024", "Jan 31, 2024"}) {
    CHECK(read_values({fmt::format("\"{}\"", date)}) == "X date | 2024-01-31");
  }
  CHECK_REFUSED(read_values({R"("01/02/2024")"}), "set the option 'day_first'");
  CHECK(read_values({R"("01/02/2024")"}, {.day_first = true}) == "X date | 2024-02-01");
  CHECK_REFUSED(read_values({R"("2024-01-31 09:30")"}), "name one in the option 'time_zone'");
  CHECK(read_values({R"("2024-01-31 09:30")"}, {.time_zone = "ET"}) ==
        "X instant | 2024-01-31T14:30:00Z");
  CHECK(read_values({R"("2024-01-31")", R"("soon")"}) == "X string | <2024-01-31> | <soon>");
}

TEST_CASE("what is no JSON object is refused with its line and its text") {
  CHECK_REFUSED(read("{}\n[1]\n"), "line 2: '[1]' is out of place; each line must hold one JSON");
  CHECK_REFUSED(read("{\"X\": 1} {}\n"), "line 1: '{}' is out of place");
  CHECK_REFUSED(read("{\"X\": 1,}\n"), "line 1: '}' is out of place");
  CHECK_REFUSED(read("{\n\"X\": 1}\n"), "line 1: it ends within an object");
  CHECK_REFUSED(read_values({"1", "NaN"}), "line 2: 'NaN}' is out of place; JSON has no such");
  CHECK_REFUSED(read_values({"1", "[{}]"}), "line 2: 'X' holds an object");
  CHECK_REFUSED(read_values({"1, \"X\": 2"}), "line 1: the object has the key 'X' twice");
  CHECK_REFUSED(read_values({"[1]", "2"}), "line 2, column 'X': '2' does not fit the type long[]");
  CHECK_REFUSED(read_values({std::string(32, '[')}), "line 1: the nesting is deeper than");
  CHECK_REFUSED(read("\n"), "the file has no object with a key");
}

TEST_CASE("the listed keys are read, whatever the others hold") {
  const std::string text = R"({"Book": {"Bids": [1]}, "Trade Price": 1.5, "N": 2})";
  CHECK_REFUSED(read(text), "list the other keys in 'columns'");
  for (const char* name : {"Trade Price", "Trade_Price"}) {
    CHECK(read(text, {.columns = {"N", name}}) == "N long, Trade_Price double | 2, 1.5");
  }
  CHECK_REFUSED(read(text, {.columns = {"M"}}), "no object has the key 'M'");
  const JsonOptions change = {.columns = {"Change"}};
  CHECK(read("{\"Change\": 1}\n{\"Change %\": 7}\n", change) == "Change long | 1 | null");
  CHECK_REFUSED(read("{\"Change %\": 7}\n{\"Change\": 1}\n", change), "list both in 'columns'");
}

TEST_CASE("JSON Lines with no rows have the columns that the options name") {
  CHECK(read("", {.types = {{"X", Type::Int}}}) == "X int");
  CHECK(read("", {.types = {{"A", Type::Int}}, .columns = {"B", "A"}}) == "B string, A int");
}

TEST_CASE("the deepest arrays of JSON Lines can be stored as Parquet") {
  const Scratch scratch;
  const std::string line = "{\"X\":" + std::string(31, '[') + "1" + std::string(31, ']') + "}";
  const Batch batch = open_json_lines(scratch.write("a.jsonl", line))->next().value();
  write_file(batch, scratch / "a.parquet");
  CHECK(rows_of(*open_parquet(scratch / "a.parquet")) == batch.rows());
}

TEST_CASE("JSON Lines keep every type that is named, and most that are not") {
  const Scratch scratch;
  const Batch batch = every_type(true);
  write_file(batch, scratch / "a.jsonl.gz");
  JsonOptions options;
  for (const Field& field : batch.schema()) {
    const Type scalar = field.type.scalar();
    const bool is_narrow = scalar.is_number() && scalar.width() < 8;
    if (is_narrow || scalar == Type::Char || scalar == Type::Bytes) {
      options.types[field.name] = field.type;
    }
  }
  const auto source = open_json_lines(scratch / "a.jsonl.gz", options);
  CHECK(source->schema() == batch.schema());
  CHECK(rows_of(*source) == batch.rows());
}

} // namespace
} // namespace tickgraph::testing
