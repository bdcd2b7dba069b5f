#include "tests/harness/aggregation_steps.hpp"
#include "tests/harness/values.hpp"

#include <doctest/doctest.h>

namespace tickgraph::harness {
namespace {

/// `name` over each of `columns`, under names that no other aggregation takes.
Agg over(const std::string& name, const Strings& columns, const std::string& weight = {}) {
  Agg agg{name, {}, weight};
  for (const std::string& column : columns) {
    agg.cols.push_back(
        fmt::format("{0}{1}_{2} = {2}", name, weight.substr(weight.rfind(',') + 1), column));
  }
  return agg;
}

std::vector<Agg> one_of_each() {
  return {{"count", "N"},
          over("sum", "Price"),
          over("avg", "Qty"),
          over("var", "Price"),
          over("std", "Qty"),
          over("min", "Price"),
          over("max", "Qty"),
          over("first", "Qty"),
          over("last", "Price"),
          over("weighted_sum", "Price", "Qty"),
          over("weighted_avg", "Price", "Qty"),
          {"count_positive", "Positive", "Qty"},
          over("abs_sum", "Price"),
          over("median", "Qty"),
          over("count_distinct", "Qty"),
          over("sorted_last", "Price", "Qty")};
}

/// Checks the aggregations with no key and with one.
void check_over(Strings columns, const std::vector<Agg>& aggs) {
  columns.push_back("Bucket");
  const Query table = input(columns);
  check({table | agg_by(aggs), table | agg_by(aggs, "Bucket")}, {.rows = 60});
}

} // namespace

TEST_CASE("every aggregation at once, by no, one and several keys") {
  const Query table = input({"Sym", "Bucket", "Name", "Qty", "Price"});
  check({table | agg_by(one_of_each()), table | agg_by(one_of_each(), "Sym"),
         table | agg_by(one_of_each(), "Name"), table | agg_by(one_of_each(), {"Bucket", "Sym"})});
}

TEST_CASE("each aggregation alone") {
  const Query table = input({"Sym", "Qty", "Price"});
  std::vector<Query> queries;
  for (const Agg& agg : one_of_each()) {
    queries.push_back(table | agg_by({agg}, "Sym"));
  }
  check(queries);
}

TEST_CASE("keys of each type, alone and in a tuple") {
  const std::vector<Agg> aggs{{"count", "N"}, {"sum", "Qty"}};
  for (const std::string& key : scalar_columns()) {
    const Query table = input({key, "Bucket", "Qty"});
    check({table | agg_by(aggs, key), table | agg_by(aggs, {"Bucket", key})}, {.rows = 50});
  }
}

TEST_CASE("wide keys, and keys that are also aggregated") {
  const Query table = input({"Id", "Name", "Sym", "BoolCol", "DoubleCol", "Qty"});
  check({table | agg_by({{"sum", "Total = Id"}, {"last", "Qty"}}, "Id"),
         table | count_by("N", {"Sym", "Name"}),
         table | count_by("N", {"BoolCol", "Id", "DoubleCol", "Sym"}), table | count_by("N")});
}

TEST_CASE("sums of each type") {
  const Strings columns{"BoolCol", "ByteCol", "ShortCol", "IntCol", "CharCol", "FloatCol", "Qty"};
  check_over(columns, {over("sum", columns), over("abs_sum", columns)});
}

TEST_CASE("means and spreads of each type") {
  const Strings columns{"ByteCol", "ShortCol", "IntCol", "LongCol", "FloatCol", "Price"};
  check_over(columns, {over("avg", columns), over("var", columns), over("std", columns)});
}

TEST_CASE("weighted aggregations of integers and floats, by either") {
  const Strings columns{"ShortCol", "IntCol", "FloatCol", "Price"};
  std::vector<Agg> aggs;
  for (const char* weight : {"Qty", "ByteCol", "Weight", "Price"}) {
    aggs.push_back(over("weighted_sum", columns, weight));
    aggs.push_back(over("weighted_avg", columns, weight));
  }
  check_over({"ShortCol", "IntCol", "FloatCol", "Price", "Qty", "ByteCol", "Weight"}, aggs);
}

TEST_CASE("min and max of each type") {
  const Strings columns = scalar_columns();
  check_over(columns, {over("min", columns), over("max", columns)});
}

TEST_CASE("first and last of each type") {
  Strings columns = scalar_columns();
  columns.push_back("VectorCol");
  check_over(columns, {over("first", columns), over("last", columns)});
}

TEST_CASE("percentiles of each type") {
  const Strings columns = scalar_columns();
  check_over(columns, {over("median", columns), over("pct30", columns)});
  const Strings few{"Qty", "Name"};
  check_over(few, {over("pct0", few), over("pct50", few), over("pct100", few)});
}

TEST_CASE("distinct values of each type") {
  const Strings columns = scalar_columns();
  check_over(columns, {over("distinct", columns), over("count_distinct_with_nulls", columns)});
  const Strings few{"Sym", "FloatCol", "BoolCol", "LongCol"};
  const Query table = input({"Id", "Sym", "FloatCol", "BoolCol", "LongCol"});
  check({table | agg_by({over("unique", few), over("unique_with_nulls", few),
                         over("count_distinct", few), over("distinct_with_nulls", few)},
                        "Id")});
}

TEST_CASE("sorted first and last, by one column and by several") {
  std::vector<Agg> aggs;
  for (const char* order_by :
       {"LongCol", "FloatCol", "BytesCol", "BoolCol", "Sym,StringCol", "BoolCol,Sym,Qty"}) {
    aggs.push_back(over("sorted_first", "Random", order_by));
    aggs.push_back(over("sorted_last", "Random", order_by));
  }
  check_over({"Random", "LongCol", "FloatCol", "BytesCol", "BoolCol", "Sym", "StringCol", "Qty"},
             aggs);
}

TEST_CASE("every aggregation of groups that stay when they are empty") {
  std::vector<Agg> aggs = one_of_each();
  aggs.push_back(over("distinct", "Qty"));
  aggs.push_back(over("unique", "Qty"));
  const Query table = input({"Sym", "Qty", "Price"});
  check({table | agg_by(aggs, {}, true), table | agg_by(aggs, "Sym", true)}, {.rows = 30});
}

TEST_CASE("the shorthands take every column that is not a key") {
  const Query table = input({"Qty", "Bucket", "Price", "Weight"});
  for (const Strings& by : {Strings(), Strings("Bucket")}) {
    std::vector<Query> queries{table | all_by("weighted_sum", by, "Qty"),
                               table | all_by("weighted_avg", by, "Weight")};
    for (const char* name :
         {"sum", "avg", "var", "std", "min", "max", "first", "last", "abs_sum", "median"}) {
      queries.push_back(table | all_by(name, by));
    }
    check(queries, {.rows = 40});
  }
}

TEST_CASE("select_distinct of columns and formulas") {
  const Twin odd{"Odd = Qty % 2 != 0", Type::Bool, [](const RowView& row) {
                   return Value(row["Qty"].is_null() || row["Qty"].as_long() % 2 != 0);
                 }};
  const Query table = input({"Sym", "Name", "FloatCol", "Qty"});
  check({table | select_distinct({"Sym"}), table | select_distinct({"FloatCol", "Key = Sym"}),
         table | select_distinct({odd, "Name"}), table | select_distinct({})});
}

TEST_CASE("aggregations over many blocks, of few groups and of many") {
  const Query table = input({"Sym", "Name", "Id", "Qty", "Price"});
  check({table | agg_by(one_of_each(), "Sym"),
         table | agg_by({{"last", "Qty"}, {"max", "Price"}}, "Name"),
         table | agg_by({{"sum", "Price"}}, "Id")},
        {.rows = 8000, .cycles = 6, .seeds = 10});
}

} // namespace tickgraph::harness
