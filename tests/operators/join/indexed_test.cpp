#include "tests/harness/join_steps.hpp"
#include "tests/harness/steps.hpp"

#include <tickgraph/data_index.hpp>

#include <doctest/doctest.h>

#include <algorithm>

namespace tickgraph::harness {
namespace {

/// The same table. Its index stays, so that later builds find one that has seen changes.
Step indexed(const Strings& keys, std::vector<DataIndex>& kept) {
  return unary(
      call("indexed", keys),
      [keys, &kept](const Table& table) {
        kept.push_back(data_index(table, keys));
        return table;
      },
      [](const Frame& input) { return input; });
}

} // namespace

TEST_CASE("an index has the rows of each key") {
  const Query rows = input({"Sym", "Bucket", "Id", "Qty"});
  check(
      {rows | index_table("Sym"), rows | index_table({"Bucket", "Sym"}), rows | index_table("Id")});
}

TEST_CASE("operations that load through an index give the same rows") {
  std::vector<DataIndex> kept;
  const Query left =
      input({"Sym", "Bucket", "Qty"}) | indexed("Sym", kept) | indexed({"Sym", "Bucket"}, kept);
  const Query right = input({"Sym", "Bucket", "Price"}) | indexed({"Bucket", "Sym"}, kept);
  check({left | where("isNull(Sym) || Sym.length() > 1",
                      [](const RowView& row) {
                        return row["Sym"].is_null() || row["Sym"].as_string().size() > 1;
                      }),
         left | where_in(right, "Sym"), left | where_not_in(right, "Sym"),
         left | agg_by({{"sum", "Qty"}}, {"Bucket", "Sym"}),
         left | natural_join(right, {"Sym", "Bucket"}, "Price", NaturalJoinType::LastMatch)},
        {.rows = 600, .cycles = 6});
  CHECK(std::ranges::any_of(kept, [](const DataIndex& index) { return index.uses() >= 2; }));
}

} // namespace tickgraph::harness
