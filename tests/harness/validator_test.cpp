#include "tests/harness/validator.hpp"

#include <doctest/doctest.h>

namespace tickgraph::harness {
namespace {

const Schema schema{{"A", Type::Long}, {"B", Type::Double}};

Frame frame(std::vector<RowKey> keys, std::vector<Row> rows) {
  return {schema, std::move(rows), std::move(keys)};
}

Shadow four_rows(Traits traits = {}) {
  const Frame rows = frame({10, 20, 30, 40}, {{1, 0.0}, {2, 0.0}, {3, 0.0}, {4, 0.0}});
  Shadow shadow(schema, traits);
  shadow.apply({.is_first = true, .added = rows, .table = rows});
  return shadow;
}

/// A correct update of `four_rows` that has every part.
Observation sound_update() {
  return {.step = 1,
          .removed = frame({10}, {{1, 0.0}}),
          .shifts = {{15, 22, -3}, {30, 30, 5}},
          .added = frame({10}, {{5, 0.0}}),
          .modified = frame({35}, {{6, 0.0}}),
          .modified_previous = frame({30}, {{3, 0.0}}),
          .modified_columns = {"A"},
          .table = frame({10, 17, 35, 40}, {{5, 0.0}, {2, 0.0}, {6, 0.0}, {4, 0.0}})};
}

} // namespace

TEST_CASE("the validator follows a sound update") {
  Shadow shadow = four_rows();
  shadow.apply(sound_update());
  CHECK(shadow.frame().keys == std::vector<RowKey>{10, 17, 35, 40});
}

TEST_CASE("the validator catches each planted fault") {
  struct Planted {
    const char* complaint;
    void (*plant)(Observation&);
  };
  const std::vector<Planted> faults{
      {"repeats", [](Observation& it) { it.step = 0; }},
      {"repeats", [](Observation& it) { it.is_first = true; }},
      {"is empty", [](Observation& it) { it = {.step = 1}; }},
      {"come together", [](Observation& it) { it.modified_columns = {}; }},
      {"differ in number", [](Observation& it) { it.modified_previous = {}; }},
      {"both added and modified", [](Observation& it) { it.added.keys = {35}; }},
      {"both removed and modified", [](Observation& it) { it.removed.keys = {30}; }},
      {"before the shifts", [](Observation& it) { it.modified_previous.keys = {40}; }},
      {"moves nothing", [](Observation& it) { it.shifts[0].distance = 0; }},
      {"leaves the key space", [](Observation& it) { it.shifts[0].distance = -16; }},
      {"overlaps", [](Observation& it) { it.shifts[0].distance = 13; }},
      {"overlaps", [](Observation& it) { it.shifts.push_back({30, 31, 7}); }},
      {"onto another",
       [](Observation& it) {
         it.shifts[1].distance = 10;
         it.modified.keys = {40};
       }},
      {"past it",
       [](Observation& it) {
         it.shifts[1].distance = 11;
         it.modified.keys = {41};
       }},
      {"onto another", [](Observation& it) { it.removed = {}; }},
      {"there is no key 11", [](Observation& it) { it.removed.keys = {11}; }},
      {"removed rows: A", [](Observation& it) { it.removed.rows[0][0] = 5; }},
      {"previous values: A", [](Observation& it) { it.modified_previous.rows[0][0] = 6; }},
      {"previous values: B", [](Observation& it) { it.modified_previous.rows[0][1] = nullptr; }},
      {"unreported column: A", [](Observation& it) { it.modified_columns = {"B"}; }},
      {"A at key 40", [](Observation& it) { it.table.rows[3][0] = 9; }},
      {"B at key 40", [](Observation& it) { it.table.rows[3][1] = -0.0; }},
      {"has key 17, not 20", [](Observation& it) { it.shifts.erase(it.shifts.begin()); }},
      {"4 rows, not 3", [](Observation& it) { it.added = {}; }},
  };
  for (const Planted& fault : faults) {
    Observation update = sound_update();
    fault.plant(update);
    CHECK_THROWS_WITH_AS(four_rows().apply(update), doctest::Contains(fault.complaint), Fault);
  }
}

TEST_CASE("the validator holds a table to the traits that it claims") {
  const Observation append{.step = 1, .added = frame({50}, {{5, 0.0}})};
  const Observation insert{.step = 1, .added = frame({25}, {{5, 0.0}})};
  CHECK_THROWS_WITH(four_rows({.blink = true}).apply(append), doctest::Contains("blink"));
  for (const Observation& update : {insert, sound_update()}) {
    CHECK_THROWS_WITH(four_rows({.append_only = true}).apply(update),
                      doctest::Contains("append-only"));
  }
}

} // namespace tickgraph::harness
