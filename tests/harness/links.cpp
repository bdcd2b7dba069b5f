#include "tests/harness/links.hpp"

namespace tickgraph::harness {

Strings link_columns() { return {"Sym", "Name", "Qty", "Price"}; }

Twin negated() {
  return {"Qty = 1 - Qty", Type::Long, [](const RowView& row) {
            return row["Qty"].is_null() ? Value() : Value(1 - row["Qty"].as_long());
          }};
}

Twin shouted() {
  return {"Name = Name + `!`", Type::String,
          [](const RowView& row) { return Value(row["Name"].to_string() + "!"); }};
}

Step not_third() {
  return where("Qty % 3 != 0", [](const RowView& row) {
    return row["Qty"].is_null() || row["Qty"].as_long() % 3 != 0;
  });
}

std::vector<Step> links() {
  return {not_third(),
          update({negated(), shouted()}),
          update_view({negated(), shouted()}),
          select({}),
          sort("Qty"),
          sort_descending({"Sym", "Name"}),
          head(25),
          tail(25),
          all_by("last", "Name"),
          all_by("first", {"Sym", "Qty"}),
          all_by("min", "Sym"),
          agg_by({{"sum", {"Qty", "Price"}}, {"max", "Sym"}}, "Name")};
}

} // namespace tickgraph::harness
