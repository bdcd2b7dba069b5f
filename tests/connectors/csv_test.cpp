#include "tests/connectors/reading.hpp"

#include <nlohmann/json.hpp>

namespace tickgraph::testing {
namespace {

using namespace std::string_literals;

/// The rows of a table, as a source.
class Loaded final : public BatchSource {
public:
  explicit Loaded(const Table& table) : schema_(table.schema()), rows_(table.snapshot().batch()) {}

  [[nodiscard]] std::string name() const override { return "loaded"; }
  [[nodiscard]] const Schema& schema() const override { return schema_; }
  std::optional<Batch> next() override { return std::exchange(rows_, std::nullopt); }

private:
  Schema schema_;
  std::optional<Batch> rows_;
};

/// Streams the file, and checks that a table has the same rows or the same error.
std::string read(const std::string& text, const CsvOptions& options = {}) {
  const Scratch scratch;
  const auto path = scratch.write("a.csv", text);
  Runtime runtime({.threads = 2});
  std::string streamed;
  try {
    streamed = summary(*open_csv(path, options));
  } catch (const Error& error) {
    CHECK_THROWS_WITH_AS((void)read_csv(runtime, path, options), error.what(), Error);
    throw;
  }
  Loaded loaded(read_csv(runtime, path, options));
  CHECK((summary(loaded) == streamed));
  return streamed;
}

void check_refused(const std::string& text, const std::string& message,
                   const CsvOptions& options = {}) {
  CHECK_THROWS_WITH_AS(read(text, options), doctest::Contains(message.c_str()), Error);
}

std::string repeated(const std::string& line, int count) {
  std::string text;
  for (int copy = 0; copy < count; ++copy) {
    text += line;
  }
  return text;
}

TEST_CASE("a CSV as people save it reads as the clean one") {
  for (const char* text : {
           "Sym,Price,Size\nA,1.5,1000\nB,2.25,\n",
           "\ufeffSym,Price,Size\r\nA,1.5,1000\r\nB,2.25,\r\n\r\n",
           "Sym,Price,Size\rA,1.5,1000\rB,2.25,",
           "Sym\tPrice\tSize\nA\t1.5\t1000\nB\t2.25\t\n",
           "Sym|Price|Size\nA|1.5|1000\nB|2.25|NA\n",
           "Sym;Price;Size\nA;1,5;1000\nB;2,25;\n",
           "sep=;\nSym;Price;Size\nA;1,5;1.000\nB;2,25;#N/A\n",
           "Sym;Price;Size\nA;1,5;1\u00a0000\nB;2,25;\n",
           "Sym,Price,Size\nA,1.5,\"1,000\"\nB,2.25,\n",
           "Trades of today\n\nSym,Price,Size\nA,1.5,1000\n\n   \nB,2.25,\n,,\n",
           "Trades,,\n,,\nSym,Price,Size\nA,1.5,1000\nB,2.25,\n",
           " Sym , Price , Size \n A , 1.5, 1000\nB, 2.25e0, \n",
           "\"Sym\",\"Price\",\"Size\"\n\"A\",\"1.5\",\"1000\"\n\"B\",\"2.25\",\"\"\n",
           "Sym,Price,Size\n\"A\",\"1.5\",\"1000\"\n\"B\",\"2.25\",\"NA\"\n",
           "\"Sym\", \"Price\", \"Size\"\n\"A\", 1.5, 1000\n\"B\", 2.25,\n",
           "Sym,Price,Size,\nA,1.5,1000,\nB,2.25,,\n",
       }) {
    INFO(std::string(text));
    CHECK(read(text) == "Sym string, Price double, Size long | <A>, 1.5, 1000 | <B>, 2.25, null");
  }
}

TEST_CASE("the end of a CSV file") {
  CHECK(read("a,b\n1,") == "a long, b string | 1, null");
  CHECK(read("a,b\n1,2\n\n") == "a long, b long | 1, 2");
  CHECK(read("a,b") == "a string, b string");
  check_refused("", "the file is empty");
  check_refused("a,b\n1,x\n2,\"y\n3,z\n", "line 3: a quote is opened and never closed");
}

TEST_CASE("a stray quote swallows no rows") {
  const std::string titles = "Id\tTitle\n1\t\"Weird\n2\t12\" single\n3\t \"Hi\"\n";
  check_refused(titles,
                "line 2: a cell begins with a quote, but goes on after the quote on line 3");
  CHECK(read(titles, {.quoting = false}) ==
        "Id long, Title string | 1, <\"Weird> | 2, <12\" single> | 3, <\"Hi\">");
  check_refused("a,b\n1,\"open\n2,\"plain\"\n", "set the option 'quoting'");
  check_refused("a,b\n1,\"say \\\"hi\\\"\"\n", "line 2: a cell begins with a quote");
  check_refused("a,\"b\n1,\"x\"\n2,y\n", "line 1: a cell begins with a quote");
  CHECK(read("a,b\n5\" disk,\"\"\"x\"\"\"\n") == "a string, b string | <5\" disk>, <\"x\">");
}

TEST_CASE("spaces around quotes are no part of the cell") {
  CHECK(read("a, \"b, c\"\n\"x\", \"y, \"\"z\"\"\"\n") == "a string, b_c string | <x>, <y, \"z\">");
  CHECK(read("a,b\n1, \"x\n2, \"y\" z\n") == "a long, b string | 1, <\"x> | 2, <\"y\" z>");
  const std::string rows = repeated("\"x \"  ,\"y\nz\"\t\n", 30'000);
  CHECK((read("a,b\n" + rows) == "a string, b string" + repeated(" | <x >, <y\nz>", 30'000)));
}

TEST_CASE("another delimiter within cells does not split them") {
  CHECK(read("Id,Note\n1,\"a|b\nc|d\ne|f\"\n") == "Id long, Note string | 1, <a|b\nc|d\ne|f>");
  CHECK(read("1,5;2,5\n3,5;4,5\n", {.header = false}).ends_with("| 1.5, 2.5 | 3.5, 4.5"));
  CHECK(read("Name;Preis, netto\nA;2,5\n") == "Name string, Preis_netto double | <A>, 2.5");
  CHECK(read("Id,\"a;b\"\n1,\"x;y\"\n") == "Id long, a_b string | 1, <x;y>");
  CHECK(read("Last, First\tAge\nDoe, J\t3\n") == "Last_First string, Age long | <Doe, J>, 3");
  check_refused("Last, First;Town\nDoe, J;Ulm\n", "both ';' and ',' split the rows");
  check_refused("id,title,genres\n1,Toy,A|B\n2,Fly, The,C|D\n3,Net, The,E|F\n", "both ',' and '|'");
  CHECK(read("Id,\"Tags; all\"\n") == "Id string, Tags_all string");
  CHECK(read("1,\"a;b\"\n", {.header = false}).ends_with("| 1, <a;b>"));
  CHECK(read("\"Name\",\"Tags; all\"\n\"Al\",\"a;b\"\n").ends_with("| <Al>, <a;b>"));
  const Scratch scratch;
  CHECK(summary(*open_csv(scratch.write("a.tsv", "Tags\na,b\nc,d\n"))) ==
        "Tags string | <a,b> | <c,d>");
  CHECK(summary(*open_csv(scratch.write("b.tsv", "a,b\n1,2\n"))) == "a long, b long | 1, 2");
}

TEST_CASE("the name of one column with commas is not taken for a title") {
  CHECK(read("X\n1,5\n2,5\n", {.decimal = ','}) == "X double | 1.5 | 2.5");
  for (const char* text : {"Sales\n2023,2024\n10,20\n", "Film genres\nAction|Comedy\nDrama|War\n",
                           "Tags\na;b;c\nd;e;f\n", "Name\nCher\nDoe, Jane\nRoe, Jim\n",
                           "At\nA St, Rome, IT\nB St, 5, IT\nC, D, E\n"}) {
    check_refused(text, "line 1 may be a title", {.header = true});
  }
  CHECK(read("Our staff\nA,B,C\nx,y,z\n") == "A string, B string, C string | <x>, <y>, <z>");
  CHECK(read("Staff\n\nName,Town\nAl,Ulm\n") == "Name string, Town string | <Al>, <Ulm>");
  CHECK(read("Staff\nName,Town\nAl,Ulm\n", {.delimiter = ','}).starts_with("Name string, Town"));
  const std::string people = "Name\nDoe, Jane\nRoe, Jim\n";
  check_refused(people, "line 1 may be a title, or the name of one column");
  CHECK(read(people, {.delimiter = '\t'}) == "Name string | <Doe, Jane> | <Roe, Jim>");
  CHECK(read("Trades\nSym, Size\nA, 1\n") == "Sym string, Size long | <A>, 1");
}

TEST_CASE("a text file that changes while it is read is an error, but one that is removed is not") {
  const Scratch scratch;
  for (const auto& [name, line] : {std::pair{"a.csv", "x\n"}, {"a.jsonl", "{\"X\": 1}\n"}}) {
    const auto path = scratch.write(name, repeated(line, 200'000));
    const auto cut = open_file(path);
    std::filesystem::resize_file(path, 360'000);
    CHECK_THROWS_WITH(rows_of(*cut), doctest::Contains("the file has changed since it was opened"));
    const auto removed = open_file(path);
    std::filesystem::remove(path);
    CHECK(rows_of(*removed).size() == (path.extension() == ".csv" ? 179'999 : 40'000));
  }
}

TEST_CASE("a zone's abbreviation is one offset all year") {
  CHECK(read("T\n2024-07-01 12:00:00 MST\n2024-11-03 01:30:00 EDT\n2024-07-01 12:00 CEST\n"
             "2024-07-01 12:00:00 MT\n") ==
        "T instant | 2024-07-01T19:00:00Z | 2024-11-03T05:30:00Z | 2024-07-01T10:00:00Z"
        " | 2024-07-01T18:00:00Z");
  check_refused("T\n2024-11-03 01:30:00 ET\n", "write its offset in place of the zone");
}

TEST_CASE("a date with points has the day first, unless the option says otherwise") {
  CHECK(read("D,E\n01.02.2024,1/31/2024\n") == "D date, E date | 2024-02-01, 2024-01-31");
  CHECK(read("D\n01.02.2024\n", {.day_first = false}) == "D date | 2024-01-02");
  check_refused("D,E\n01.02.2024,03.14.2024\n", "'03.14.2024' has points, but is a date only with");
}

TEST_CASE("a float is rounded once") {
  CHECK(read("X\n7.038531e-26\n", {.types = {{"X", Type::Float}}}) == "X float | 7.038531e-26");
}

TEST_CASE("headers become names that formulas can use") {
  CHECK(read("Trade Price,Trade_Price,Size (kg),2nd,i,,Größe,Größe\n1,2,3,4,5,6,7,8\n") ==
        "Trade_Price_2 long, Trade_Price long, Size_kg long, column_2nd long, column_i long, "
        "Column6 long, Größe long, Größe_2 long | 1, 2, 3, 4, 5, 6, 7, 8");
  CHECK(read(",a\n0,x\n") == "Column1 long, a string | 0, <x>");
  CHECK(read("A b\n1\n", {.types = {{"A b", Type::Short}}}) == "A_b short | 1");
  check_refused("Price\n1\n", "did you mean 'Price'", {.types = {{"Prise", Type::Int}}});
}

TEST_CASE("a first row of values is not taken for names") {
  check_refused("A,100\nB,200\n", "line 1: '100' looks like a value");
  CHECK(read("A,100\n", {.header = false}) == "Column1 string, Column2 long | <A>, 100");
  CHECK(read("A,2024\nx,1\n", {.header = true}) == "A string, column_2024 long | <x>, 1");
  CHECK(read("by,me\na,b\n1,2\n", {.skip_rows = 1}) == "a long, b long | 1, 2");
  CHECK(read("Name\nAda\nb|c\nEve\nFay\n") == "Name string | <Ada> | <b|c> | <Eve> | <Fay>");
}

TEST_CASE("a row of totals is not counted twice") {
  const std::string text = "Sym,Size\nA,1\nTOTAL,1\n\n";
  check_refused(text, "line 3: the last row looks like totals");
  CHECK(read(text, {.skip_totals = true}) == "Sym string, Size long | <A>, 1");
  CHECK(read(text, {.skip_totals = false}).ends_with("| <TOTAL>, 1"));
  CHECK(read(text + "B,2\n").ends_with("| <TOTAL>, 1 | <B>, 2"));
}

TEST_CASE("numbers lose no digit") {
  CHECK(read("Zip,Id,Big,Phone\n00501,9007199254740993,92233720368547758070,+4420794600001\n"
             "12345,-1,1,2\n") == "Zip string, Id long, Big string, Phone string"
                                  " | <00501>, 9007199254740993, <92233720368547758070>, "
                                  "<+4420794600001> | <12345>, -1, <1>, <2>");
  check_refused("X\n0.5\n9007199254740993\n", "line 3, column 'X': '9007199254740993' would be");
  check_refused("X\n300\n", "line 2, column 'X': '300' does not fit the type byte",
                {.types = {{"X", Type::Byte}}});
  CHECK(read("X\nNaN\n-inf\n1e3\n") == "X double | NaN | -Infinity | 1000.0");
}

TEST_CASE("negative numbers as accounts and typesetters write them") {
  CHECK(read("X\n1.5\n(2.25)\n3-\n") == "X double | 1.5 | -2.25 | -3.0");
  CHECK(read("X\n-1\n\u22124\n") == "X long | -1 | -4");
  CHECK(read("X\n\"1,234,567\"\n(5)\n") == "X long | 1234567 | -5");
  CHECK(read("X;Y\n1;a\n(1.234,5);b\n") == "X double, Y string | 1.0, <a> | -1234.5, <b>");
  CHECK(read("X\n(1)\n(2)\n") == "X string | <(1)> | <(2)>");
  CHECK(read("X\n(1)\n", {.types = {{"X", Type::Int}}}) == "X int | -1");
}

TEST_CASE("a column whose type is given takes amounts of money, and whole numbers with a point") {
  const CsvOptions as_long = {.types = {{"X", Type::Long}}};
  CHECK(read("X\n$5\n") == "X string | <$5>");
  CHECK(read("X\n\"$1,200.00\"\n-$5\n($6)\n7 €\n9007199254740993.0\n", as_long) ==
        "X long | 1200 | -5 | -6 | 7 | 9007199254740993");
  CHECK(read("X;Y\n1,5\u00a0€;2,5\n", {.types = {{"X", Type::Double}}}).ends_with("| 1.5, 2.5"));
  for (const std::string cell : {"1.50", "1.000", "1$2", "$"}) {
    check_refused("X\n" + cell, "does not fit the type long", as_long);
  }
  check_refused("X\n\"€1,234\"\n", "the option 'decimal'", as_long);
  check_refused("X;Y\n€1.234;a\n", "the option 'decimal'", {.types = {{"X", Type::Double}}});
}

TEST_CASE("brackets and dashes that may be no minus are refused") {
  check_refused("Years\n1990\n2005-\n", "line 3, column 'Years': '2005-' may be a negative");
  check_refused("Area\n(212)\n650\n", "line 2, column 'Area': '(212)' may be a negative");
  check_refused("X\n\u22121.25\n(0.31)\n", "line 3, column 'X': '(0.31)' may be a negative");
  check_refused("X\n(0.31)\n" + repeated("1.25\n", 2'000) + "-1.25\n", "line 2, column 'X'");
  CHECK(read("X\n1\n2-\n", {.types = {{"X", Type::Long}}}) == "X long | 1 | -2");
}

TEST_CASE("a label such as (1) or 65- may name a column") {
  CHECK(read("Name,(1),65-\na,1,2\n").ends_with("long | <a>, 1, 2"));
  check_refused("a,(1.25)\nb,2.5\n", "line 1: '(1.25)' looks like a value");
}

TEST_CASE("a spreadsheet's errors do not turn numbers into text, however many they are") {
  check_refused("X\n1\n#DIV/0!\n#DIV/0!\n", "line 3, column 'X': '#DIV/0!' is among values");
  CHECK(read("X\na\n#REF!\n") == "X string | <a> | <#REF!>");
}

TEST_CASE("a late cell widens its column or is refused with its line") {
  const std::string start = "X,Y\n" + repeated("1,a\n", 299'998);
  CHECK(read(start + "2.5,a\n").ends_with("| 1.0, <a> | 2.5, <a>"));
  CHECK(read(start + "007,a\n").ends_with("| <1>, <a> | <007>, <a>"));
  check_refused(start + "2.5,a\n", "line 300000, column 'X'", {.types = {{"X", Type::Long}}});
  check_refused(start + "#REF!,a\n", "line 300000, column 'X': '#REF!' is among values that are");
  CHECK(read(start + "#REF!,a\n", {.null_values = {{"#REF!"}}}).ends_with("| null, <a>"));
}

TEST_CASE("a late cell settles how the earlier ones are read") {
  const auto check_first_row = [](const std::string& row, const std::string& last,
                                  const std::string& expected) {
    const std::string header = row.find(';') == std::string::npos ? "A,B\n" : "A;B\n";
    CHECK(read(header + repeated(row + "\n", 60'000) + last).substr(0, expected.size()) ==
          expected);
  };
  check_first_row("1.234;word", "0,5;x", "A double, B string | 1234.0, <word>");
  check_first_row("01/02/2024,1", "01/13/2024,1", "A date, B long | 2024-01-02, 1");
  check_first_row("NA,1234567", "US,NA", "A string, B long | null, 1234567");
  check_first_row(",1234567", "2.5,1", "A double, B long | null, 1234567");
  check_first_row("1234567,1", "+4420794600001,1", "A string, B long | <1234567>, 1");
  const std::string wholes = repeated("1234567\n", 60'000);
  check_refused("X\n" + wholes + "9007199254740993\n" + wholes + "0.5\n",
                "line 60002, column 'X': '9007199254740993' would be rounded");
  check_refused("X\n0.25\n" + wholes + "9007199254740993\n", "line 60003, column 'X'");
  check_refused("X\n" + wholes + "\"12\"\n", "line 60002, column 'X': '12' is among values");
  CHECK(read("X\n1\n-999\n-0\n", {.null_values = {{"-999"}}}) == "X long | 1 | null | 0");
}

TEST_CASE("each time gets the offset of its own zone and day") {
  CHECK(read("T\n2024-03-01 12:00:00\n2024-03-10 01:59:59.5\n2024-03-10 03:00:00\n"
             "2024-07-01 12:00:00\n2024-07-01 12:00:00Z\n2024-07-01 12:00:00+02:00\n"
             "2024-07-01 12:00:00 AM\n1969-12-31T23:59:59.25Z\n",
             {.time_zone = "ET"}) ==
        "T instant | 2024-03-01T17:00:00Z | 2024-03-10T06:59:59.500Z | 2024-03-10T07:00:00Z"
        " | 2024-07-01T16:00:00Z | 2024-07-01T12:00:00Z | 2024-07-01T10:00:00Z"
        " | 2024-07-01T04:00:00Z | 1969-12-31T23:59:59.250Z");
  check_refused("T\n2024-10-01 01:30:00\n2024-11-03 01:30:00\n", "line 3", {.time_zone = "ET"});
  check_refused("T\n2024-10-01 01:30:00Z\n2024-10-01 01:30:00\n", "line 3");
}

TEST_CASE("lines are counted through blank rows, line breaks in cells and blocks") {
  for (const std::string end : {"\n", "\r\n", "\r"}) {
    const std::string three_rows = "1,\"a" + end + "b\"" + end + end + " " + end;
    check_refused("Title" + end + "X,Y" + end + repeated(three_rows, 90'000) + "1,2,3" + end,
                  "line 360003: the row has 3 cells but the first has 2");
  }
}

TEST_CASE("a decimal mark is never guessed") {
  check_refused("A;B\n1.234;x\n", "line 2, column 'A': '1.234' may have a decimal mark");
  check_refused("A,B\n\"1,234\",x\n", "set the option 'decimal'");
  check_refused("A;B\n1.5;x\n2,5;y\n", "line 3, column 'A'");
  CHECK(read("A,B\n192.168.100.200,x\n") == "A string, B string | <192.168.100.200>, <x>");
  CHECK(read("A;B\n1.234;x\n", {.decimal = ','}) == "A long, B string | 1234, <x>");
  CHECK(read("A,B\n1.234,x\n") == "A double, B string | 1.234, <x>");
  CHECK(read("A;B\n1.234,5;0,125\n") == "A double, B double | 1234.5, 0.125");
}

TEST_CASE("the usual spellings of dates and times") {
  for (const std::string date : {"2024-01-31", "2024/1/31", "31.01.2024", "31/01/2024", "1/31/2024",
                                 "31-Jan-2024", "31 January 2024", "\"Jan 31, 2024\""}) {
    CHECK(read("D\n" + date) == "D date | 2024-01-31");
  }
  for (const std::string time :
       {"2024-01-31T14:30:00Z", "2024-01-31 14:30:00.000 UTC", "2024-01-31T20:00+05:30",
        "2024-01-31 15:30:00+0100", "1/31/2024 9:30 AM", "2024-01-31 09:30:00"}) {
    CHECK(read("T\n" + time, {.time_zone = "America/New_York"}) ==
          "T instant | 2024-01-31T14:30:00Z");
  }
  CHECK(read("T,D,B\n12:05 AM,PT1M,TRUE\n") == "T time, D duration, B bool | 00:05:00, PT1M, true");
}

TEST_CASE("ambiguous times name the option that settles them") {
  check_refused("D\n01/02/2024\n", "line 2, column 'D': '01/02/2024' may have the day or the");
  CHECK(read("D\n01/02/2024\n", {.day_first = false}) == "D date | 2024-01-02");
  CHECK(read("D\n01/02/2024\n13/02/2024\n") == "D date | 2024-02-01 | 2024-02-13");
  check_refused("D\n13/02/2024\n02/13/2024\n", "line 3");
  check_refused("T\n2024-01-02 09:30\n", "has no time zone; name one in the option 'time_zone'");
  check_refused("T\n2024-11-03 01:30\n", "skipped or repeated", {.time_zone = "ET"});
  check_refused("T\n2024-03-10 02:30\n", "skipped or repeated", {.time_zone = "ET"});
  check_refused("T\n9999-12-31T00:00:00Z\n", "outside the years");
}

TEST_CASE("NA is text unless the file uses it for null") {
  CHECK(read("C,N\nNA,1\nUS,\n") == "C string, N long | <NA>, 1 | <US>, null");
  CHECK(read("C,N\nNA,1\nUS,NA\n") == "C string, N long | null, 1 | <US>, null");
  CHECK(read("\"C\"\nNA\n\"NA\"\n") == "C string | null | <NA>");
}

TEST_CASE("another encoding is refused until it is named") {
  check_refused("A\nx\ncaf\xe9\n", "line 3: the text is not UTF-8; name its encoding");
  CHECK(read("A\ncaf\xe9\n", {.encoding = "windows-1252"}) == "A string | <café>");
  const std::string wide = "\xff\xfe"s + "A\0\n\0\xe9\0\n\0"s;
  check_refused(wide, "line 1: the text is not UTF-8");
  CHECK(read(wide, {.encoding = "UTF-16"}) == "A string | <é>");
  check_refused("A\n", "unknown encoding 'klingon'", {.encoding = "klingon"});
}

TEST_CASE("a stream has whole blocks and one dictionary") {
  const Scratch scratch;
  const auto source = open_csv(scratch.write("a.csv", "S,N\n" + repeated("ab,1\ncd,2\n", 100'000)));
  std::vector<Chunk> chunks;
  int batches = 0;
  for (; const auto batch = source->next(); ++batches) {
    const auto& more = batch->column("S").chunks();
    chunks.insert(chunks.end(), more.begin(), more.end());
  }
  CHECK(batches > 2);
  REQUIRE(chunks.size() == 200'000 / block_rows + 1);
  for (const Chunk& chunk : std::span(chunks).first(chunks.size() - 1)) {
    CHECK(chunk.size() == block_rows);
    CHECK(chunk.whole_buffer() != nullptr);
    CHECK(chunk.dictionary() == chunks.back().dictionary());
  }
  CHECK(chunks[0].dictionary()->is_distinct());
}

TEST_CASE("the public CSV samples read to their expected values" * needs_shared_data()) {
  int files = 0;
  for (std::filesystem::path path : std::filesystem::directory_iterator(shared_data / "csv")) {
    if (path.extension() != ".csv") {
      continue;
    }
    INFO(path.string());
    const Schema schema = open_csv(path)->schema();
    CsvOptions as_text;
    for (const Field& field : schema) {
      as_text.types[field.name] = Type::String;
    }
    nlohmann::json found;
    for (const Row& row : rows_of(*open_csv(path, as_text))) {
      nlohmann::json& object = found.emplace_back();
      for (std::size_t column = 0; column < row.size(); ++column) {
        object[schema[column].name] = row[column].as_string();
      }
    }
    CHECK(found == nlohmann::json::parse(std::ifstream(path.replace_extension(".json"))));
    ++files;
  }
  CHECK(files == 11);
}

} // namespace
} // namespace tickgraph::testing
