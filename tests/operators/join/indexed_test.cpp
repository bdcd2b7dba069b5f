#include "tests/harness/steps.hpp"
#include "tests/operators/join/join_steps.hpp"

#include <tickgraph/data_index.hpp>

#include <doctest/doctest.h>

#include <algorithm>

namespace tickgraph::harness {
namespace {

/// The index's table, in the order of its keys.
Step index_table(const Strings& keys) {
  return unary(
      call("data_index", keys),
      [=](const Table& table) { return data_index(table, keys).table().sort(keys); },
      [=](const Frame& input) {
        const std::vector<std::size_t> columns = indexes_of(input.schema, keys);
        std::map<Row, Row, RowLess> groups;
        for (std::size_t position = 0; position < input.rows.size(); ++position) {
          groups[pick(input.rows[position], columns)].emplace_back(input.keys[position]);
        }
        std::vector<Field> fields = input.schema.fields_at(columns);
        fields.push_back({"dh_row_set", Type::vector_of(Type::Long)});
        Frame result{fields};
        for (const auto& [key, rows] : groups) {
          result.rows.emplace_back(key).push_back(Value::vector(Type::Long, rows));
        }
        return result;
      });
}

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
