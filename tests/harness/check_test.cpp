#include "tests/harness/folds.hpp"
#include "tests/harness/generator.hpp"
#include "tests/harness/steps.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <set>

namespace tickgraph::harness {
namespace {

/// Runs `real` against the twin of `twin`.
void run_mismatched(const Step& real, Step twin, ScriptedKind kind) {
  twin.build = real.build;
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    run({input({"Sym", "Qty"}, {kind}) | twin}, {}, seed);
  }
}

void note_sorts(const ScriptedChange& change, const Frame& before, const Frame& after,
                std::set<std::string>& seen) {
  const auto note = [&](const char* sort, bool happened) {
    if (happened) {
      seen.insert(sort);
    }
  };
  note("emptied", !before.keys.empty() && after.keys.empty());
  note("some columns", change.modified_columns.size() == 1);
  note("modified and shifted", !change.modified.empty() && !change.shifts.empty());
  note("far key", !after.keys.empty() && after.keys.back() > RowKey{1} << 60);
  for (const Shift& shift : change.shifts) {
    note(shift.distance > 0 ? "shift up" : "shift down", true);
  }
  for (const RowKey key : change.added) {
    note("insert", key < after.keys.back() && change.added.back() != after.keys.back());
    note("key reused", std::ranges::binary_search(change.removed, key));
    note("block straddled", key % 4096 == 0 && std::ranges::binary_search(after.keys, key - 1));
  }
}

} // namespace

TEST_CASE("the generator makes every sort of change") {
  std::set<std::string> seen;
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    Generator generator(schema_of({"Sym", "Qty"}), ScriptedKind::General,
                        static_cast<KeyLayout>(seed % 3), 100, seed);
    for (int cycle = 0; cycle < 50; ++cycle) {
      const Frame before = generator.frame();
      if (const std::optional<ScriptedChange> change = generator.next()) {
        note_sorts(*change, before, generator.frame(), seen);
      } else {
        seen.insert("quiet");
      }
    }
  }
  CHECK(joined({seen.begin(), seen.end()}) ==
        "block straddled, emptied, far key, insert, key reused, modified and shifted, quiet, "
        "shift down, shift up, some columns");
}

TEST_CASE("the oracle's sums lose nothing") {
  const Value one = 1;
  const Row values{1e40, 3.0, 1e20, -1e40, -1e20};
  std::vector<Term> terms;
  for (const Value& value : values) {
    terms.push_back({&value, &one});
  }
  CHECK(fold("sum", Type::Double, terms).value.as_double() == 3);
}

TEST_CASE("an operation that differs from its twin is caught") {
  using enum ScriptedKind;
  const doctest::Contains differs("against the recomputation");
  CHECK_THROWS_WITH(run_mismatched(sort({"Sym", "Qty"}), sort("Sym"), General), differs);
  CHECK_THROWS_WITH(run_mismatched(head(5), tail(5), Blink), differs);
  CHECK_THROWS_WITH(run_mismatched(all_by("first", "Sym"), all_by("last", "Sym"), AddOnly),
                    differs);
  CHECK_THROWS_WITH(run_mismatched(all_by("var", "Sym"), all_by("std", "Sym"), General), differs);
}

TEST_CASE("a step may have two inputs that tick independently") {
  bool both_had_rows = false;
  const Step take_right{"right side",
                        [](const std::vector<Table>& inputs) { return inputs[1].select(); },
                        [&](const std::vector<const Frame*>& inputs) {
                          both_had_rows |= !inputs[0]->rows.empty() && !inputs[1]->rows.empty();
                          return Frame{inputs[1]->schema, inputs[1]->rows, {}, inputs[1]->traits};
                        },
                        {input({"Name", "Price"})}};
  check({input("Qty") | take_right});
  CHECK(both_had_rows);
}

} // namespace tickgraph::harness
