#include "storage/row_list.hpp"
#include "tests/harness/aggregation_steps.hpp"
#include "tests/harness/values.hpp"

#include <doctest/doctest.h>

#include <set>

namespace tickgraph::harness {
namespace {

/// All but blink, which keeps no rows to group.
Query kept(const Strings& columns) {
  return input(columns, {ScriptedKind::General, ScriptedKind::AppendOnly, ScriptedKind::General,
                         ScriptedKind::AddOnly});
}

std::vector<RowKey> keys_of(const RowList& list) {
  std::vector<RowKey> keys(list.size());
  list.copy(0, keys.size(), keys.data());
  return keys;
}

} // namespace

TEST_CASE("a row list follows any changes, and its copies follow none") {
  Random random(1);
  RowList list;
  std::set<RowKey> expected;
  for (int round = 0; round < 1500; ++round) {
    // It grows and shrinks in turn, through each of its forms.
    const bool grows = round / 250 % 2 == 0;
    const std::vector<RowKey> before(expected.begin(), expected.end());
    const bool at_ends = round % 250 < 100;
    std::set<RowKey> removed;
    std::set<RowKey> added;
    for (std::size_t count = random.bits() % (grows ? 3 : 20); count > 0 && !before.empty();
         --count) {
      removed.insert(before[(at_ends ? count - 1 : random.bits()) % before.size()]);
    }
    std::erase_if(expected, [&](RowKey key) { return removed.contains(key); });
    for (std::size_t count = random.bits() % (grows ? 16 : 3); count > 0; --count) {
      const RowKey last = expected.empty() ? 0 : *expected.rbegin();
      const auto drawn = static_cast<RowKey>(random.bits() >> 1);
      if (const RowKey key = at_ends ? last + 1 + drawn % 50 : drawn % (last + 1);
          expected.insert(key).second) {
        added.insert(key);
      }
    }
    const RowList copy = list;
    list.change(std::vector(removed.begin(), removed.end()),
                std::vector(added.begin(), added.end()));
    REQUIRE(keys_of(copy) == before);
    REQUIRE(keys_of(list) == std::vector(expected.begin(), expected.end()));
    if (!expected.empty()) {
      REQUIRE(list.rank(list.at(list.size() / 2)) == list.size() / 2);
    }
  }
}

TEST_CASE("groups of each type, and their elements again") {
  Strings columns = scalar_columns();
  columns.push_back("VectorCol");
  columns.push_back("Bucket");
  const Query groups = kept(columns) | all_by("group", "Bucket");
  check({groups, groups | ungroup(), groups | select({"StringCol", "ByteCol"}) | ungroup()},
        {.rows = 40, .cycles = 12, .seeds = 8});
}

TEST_CASE("groups beside other aggregations, and when they are empty") {
  const Query table = kept({"Sym", "Qty", "Name"});
  const std::vector<Agg> aggs{
      {"group", "All = Qty"}, {"sum", "Qty"}, {"group", "Name"}, {"distinct", "Some = Qty"}};
  const Query groups = table | agg_by(aggs, "Sym");
  check({groups, groups | ungroup(), groups | ungroup("All"),
         table | agg_by(aggs, "Sym", true) | ungroup("Name"), table | all_by("group") | ungroup()},
        {.rows = 60});
}

TEST_CASE("ungroup of a table that shifts") {
  const Query vectors = kept({"Id", "Qty", "VectorCol"}) | all_by("last", "Id") | sort("Qty");
  check({vectors | ungroup()});
}

TEST_CASE("vector functions agree with the aggregations") {
  std::vector<Agg> aggs;
  for (const std::string name :
       {"sum", "abs_sum", "avg", "var", "std", "min", "max", "first", "last"}) {
    aggs.push_back(
        {"vector_" + name, {name + "Qty = Qty", name + "Price = Price", name + "Int = IntCol"}});
  }
  aggs.push_back({"vector_median", {"MiddleQty = Qty", "MiddlePrice = Price"}});
  aggs.push_back({"vector_max", {"Name", "DateCol"}});
  aggs.push_back({"vector_weighted_sum", {"Cost = Price", "Units = IntCol"}, "Qty"});
  aggs.push_back({"vector_weighted_avg", "Vwap = Price", "Qty"});
  const Query table = kept({"Bucket", "Qty", "Price", "IntCol", "Name", "DateCol"});
  check({table | agg_by(aggs, "Bucket"), table | agg_by(aggs, {}, true)});
}

TEST_CASE("a view over groups gives its previous values too") {
  const Twin total{
      "Total = sum(Random % 1000) + max(Rising)", Type::Long, [](const RowView& row) {
        std::int64_t sum = 0;
        for (const Value& value : row["Random"].as_vector()) {
          sum += value.as_long() % 1000;
        }
        return Value(sum +
                     std::ranges::max(row["Rising"].as_vector(), {}, &Value::as_long).as_long());
      }};
  check({kept({"Bucket", "Random", "Rising"}) | all_by("group", "Bucket") | view({total})});
}

TEST_CASE("head_by and tail_by") {
  const Query table = kept({"Qty", "Sym", "Name"});
  for (const std::size_t count : {1, 3, 20}) {
    check({table | head_by(count, "Sym"), table | tail_by(count, "Sym"), table | tail_by(count),
           table | tail(30) | head_by(count, "Sym"), table | tail_by(count, "Name")});
  }
}

TEST_CASE("groups of thousands of rows") {
  const Query table = kept({"Bucket", "Qty"});
  check({table | all_by("group", "Bucket") | ungroup(), table | tail_by(700, "Bucket"),
         table | agg_by({{"vector_sum", "Qty"}})},
        {.rows = 6000, .cycles = 10, .seeds = 4});
}

} // namespace tickgraph::harness
