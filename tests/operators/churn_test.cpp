#include "tests/harness/fixtures.hpp"
#include "tests/harness/steps.hpp"

#include <doctest/doctest.h>

#include <algorithm>

namespace tickgraph::harness {
namespace {

struct Orders : ManualGraph {
  InputTable orders = graph.input_table({{"Id", Type::String}, {"Qty", Type::Long}}, "Id");
  std::vector<std::string> ids;
  int serial = 0;

  /// Replaces all orders in each cycle, and returns the most that the tables held.
  std::size_t peak_bytes(std::size_t alive, int cycles) {
    ids.resize(alive);
    std::size_t peak = 0;
    for (int cycle = 0; cycle < cycles; ++cycle) {
      orders.remove(Batch({Column("Id", ids)}));
      std::ranges::generate(ids, [&] { return "order-" + std::to_string(1'000'000 + serial++); });
      orders.add(Batch({Column("Id", ids), Column("Qty", std::vector<std::int64_t>(alive, 1))}));
      graph.step();
      std::size_t bytes = 0;
      for (const TableStats& table : graph.table_stats()) {
        bytes += table.bytes;
      }
      peak = std::max(peak, bytes);
    }
    return peak;
  }
};

} // namespace

TEST_CASE("results hold while operators forget dead keys and strings") {
  const Twin copy{"Copy = Essay + ``", Type::String,
                  [](const RowView& row) { return Value(row["Essay"].to_string()); }};
  const Twin short_key{"Essay = Essay.substring(200)", Type::String, [](const RowView& row) {
                         const Value& essay = row["Essay"];
                         return essay.is_null() ? essay : Value(essay.as_string().substr(200));
                       }};
  const Query table = input({"Essay", "Qty"}, {ScriptedKind::General, ScriptedKind::Blink});
  check({table | sort("Essay"), table | tail(50) | update({copy}),
         table | update({short_key}) | tail(500) | all_by("sum", "Essay")},
        {.rows = 1000, .cycles = 150, .seeds = 3});
}

TEST_CASE_FIXTURE(Orders, "memory follows the live rows, not all that there have been") {
  constexpr int alive = 1000;
  const Table sums = orders.table().sum_by("Id");
  const Table sorted = orders.table().update("Tag = Id + `!`").sort("Tag");
  const std::size_t early = peak_bytes(alive, 100);
  CHECK(peak_bytes(alive, 500) < early * 3 / 2);
  CHECK(sums.size() == alive);
  CHECK(sorted.size() == alive);
}

TEST_CASE_FIXTURE(Orders, "joins hold flat memory under ever-new keys") {
  constexpr int alive = 500;
  const Table& left = orders.table();
  const Table right = left.view({"Id", "Fill = Qty + 1"}).tail(alive / 2);
  const std::vector<Table> results = {left.natural_join(right, "Id"), left.where_in(right, "Id"),
                                      left.full_outer_join(right, "Id")};
  const std::size_t early = peak_bytes(alive, 100);
  CHECK(peak_bytes(alive, 400) < early * 5 / 4);
  CHECK(results[0].where("Fill == 2").size() == alive / 2);
  CHECK(results[1].size() == alive / 2);
  CHECK(results[2].where("Fill == null").size() == alive / 2);
}

} // namespace tickgraph::harness
