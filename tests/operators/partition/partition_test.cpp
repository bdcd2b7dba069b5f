#include "tests/harness/partition_steps.hpp"
#include "tests/harness/steps.hpp"
#include "tests/harness/values.hpp"

#include <doctest/doctest.h>

#include <algorithm>

namespace tickgraph::harness {
namespace {

using Steps = std::vector<Step>;
using Inputs = std::vector<const Frame*>;
using enum ScriptedKind;

const std::vector not_blink{General, General, AppendOnly, General, AddOnly, General};

const Twin doubled{"Twice = Qty * 2", Type::Long, [](const RowView& row) {
                     return row["Qty"].is_null() ? Value::null(Type::Long)
                                                 : Value(row["Qty"].as_long() * 2);
                   }};
const Step positive = where("Qty > 0", [](const RowView& row) {
  return !row["Qty"].is_null() && row["Qty"].as_long() > 0;
});

/// Adds the right table's count for each row's bucket.
Step join_counts(const Query& right) {
  return {"natural_join",
          [](const std::vector<Table>& in) { return in[0].natural_join(in[1], "Bucket"); },
          [](const Inputs& in) {
            std::vector<Field> fields(in[0]->schema.begin(), in[0]->schema.end());
            fields.push_back({"N", Type::Long});
            Frame result{fields, in[0]->rows, in[0]->keys};
            for (Row& row : result.rows) {
              const auto match =
                  std::ranges::find(in[1]->rows, row[in[0]->schema.index_of("Bucket")],
                                    [](const Row& counted) { return counted[0]; });
              row.push_back(match != in[1]->rows.end() ? (*match)[1] : Value::null(Type::Long));
            }
            return result;
          },
          {right | count_by("N", "Bucket")}};
}

} // namespace

TEST_CASE("partition_by gives each key its rows, in order and under their keys") {
  const Query table = input({"Sym", "Bucket", "Qty"}, not_blink);
  check({table | merged({"Sym"}), table | keys_of({{"Sym", "Bucket"}}),
         table | first_constituent({{"Sym", "Bucket"}}), table | merged({{}}),
         table | first_constituent({.by = "Bucket", .drop_keys = true}),
         table | merged({.by = "Bucket", .drop_keys = true})},
        {.rows = 60});
}

TEST_CASE("partition_by takes keys of every type, and ever-new ones") {
  for (const std::string& column : scalar_columns()) {
    const Query table = input({column, "Qty"}, {General});
    check({table | first_constituent({column}), table | keys_of({column})},
          {.rows = 30, .cycles = 10, .seeds = 2});
  }
  check({input({"Name", "Qty"}, {General}) | merged({"Name", {tail(1)}})},
        {.rows = 300, .cycles = 100, .seeds = 2});
}

TEST_CASE("a transform equals its steps run on each key alone") {
  const Query table = input({"Sym", "Name", "Qty", "Price"}, not_blink);
  const Steps ranked = {positive, update({doubled}), sort("Twice"), head(3)};
  const Steps summed = {update({doubled}), agg_by({{"sum", "Twice"}, {"last", "Name"}})};
  check({table | merged({"Sym", ranked}), table | first_constituent({"Sym", ranked}),
         table | merged({"Name", summed, false}), table | first_constituent({"Sym", summed})},
        {.rows = 50, .cycles = 16});
}

TEST_CASE("constituents grow past their packed blocks and shrink again") {
  const Query table = input({"BoolCol", "Name", "Qty"}, {General});
  check({table | merged({"BoolCol", {positive, update({doubled}), sort("Name")}}),
         table | merged({"BoolCol", {agg_by({{"sum", "Qty"}}, "Name")}})},
        {.rows = 600, .cycles = 30, .seeds = 3});
}

TEST_CASE("rowwise steps that run once for all keys give the same") {
  const Query table = input({"Sym", "Bucket", "Qty"}, not_blink);
  const Steps steps = {update({doubled}), view({"Twice"}), select({"Again = Twice"})};
  check({table | merged({"Sym", steps}), table | merged({"Sym", steps, false, true}),
         table | first_constituent({"Bucket", steps})},
        {.rows = 50, .cycles = 16});
}

TEST_CASE("positions in a transform count within each constituent") {
  const Twin position{"Nth = ii", Type::Long,
                      [](const RowView& row) { return Value(row.position); }};
  check({input({"Sym", "Qty"}, {AppendOnly}) | merged({"Sym", {update({position})}})},
        {.seeds = 4});
}

TEST_CASE("a transform joins each constituent to an outside table") {
  const Query table = input({"Sym", "Bucket", "Qty"}, not_blink);
  const Steps steps = {positive, join_counts(input({"Bucket", "Qty"}, not_blink))};
  check({table | merged({"Sym", steps}), table | first_constituent({"Sym", steps})},
        {.rows = 40, .cycles = 16});
}

TEST_CASE("merged constituents can be built upon, and partitioned again") {
  const Query table = input({"Sym", "Bucket", "Qty"}, not_blink);
  const Query tails = table | merged({"Sym", {tail(4), update({doubled})}});
  check({tails | sort("Twice"), tails | update({"Copy = Twice"}) | merged({"Bucket", {head(2)}}),
         table | sort("Qty") | merged({"Sym"}) | all_by("last", "Bucket")},
        {.rows = 50, .cycles = 16});
}

} // namespace tickgraph::harness
