#include "tests/harness/fixtures.hpp"
#include "tests/harness/keyed_model.hpp"
#include "tests/harness/validator.hpp"
#include "tests/harness/values.hpp"

#include <doctest/doctest.h>

#include <algorithm>

namespace tickgraph::harness {
namespace {

/// Random calls on a writer, and the rows that they should leave.
struct Writes : ManualGraph {
  Writes(const Strings& columns, std::uint64_t seed)
      : ManualGraph(runtime_options(seed)), random(seed), model{schema_of(columns)},
        maker(model.schema, random.bits()) {}

  /// Up to `most` new rows, which it also gives to `writer`.
  std::vector<Row> add(const Writer& writer, std::size_t most) {
    std::vector<Row> rows(random.any_scale(most + 1) - 1);
    std::ranges::generate(rows, [&] { return maker.row(); });
    if (random.one_in(3)) {
      writer.add(rows);
    } else {
      std::vector<Column> columns = maker.batch(rows).columns();
      std::swap(columns[0], columns[random.below(columns.size())]);
      writer.add(Batch(std::move(columns)));
    }
    return rows;
  }

  Random random;
  Frame model;
  RowMaker maker;
};

void check_appends(bool blink, const Strings& columns, std::size_t most, std::uint64_t seed) {
  Writes writes(columns, seed);
  const Publisher publisher = writes.graph.publisher(writes.model.schema);
  const InputTable table = writes.graph.input_table(writes.model.schema);
  const Writer& writer = blink ? static_cast<const Writer&>(publisher) : table;
  require(writer.table().is_blink() == blink && writer.table().is_append_only() != blink,
          "the traits are wrong");
  Validator validator(writer.table());
  for (int cycle = 0; cycle < 12; ++cycle) {
    if (blink) {
      writes.model.rows.clear();
    }
    for (std::size_t calls = writes.random.below(4); calls > 0; --calls) {
      std::ranges::move(writes.add(writer, most), std::back_inserter(writes.model.rows));
    }
    writes.graph.step();
    require_equal("against the model", validator.verify(), writes.model);
  }
}

void check_keyed(const Strings& keys, std::size_t most, std::uint64_t seed) {
  Strings columns{"Price", "VectorCol"};
  columns.insert(columns.begin() + 1, keys.rbegin(), keys.rend());
  Writes writes(columns, seed);
  const InputTable table = writes.graph.input_table(writes.model.schema, keys);
  KeyedModel model(indexes_of(writes.model.schema, keys));
  Validator validator(table.table());
  std::vector<Row> seen{model.key_of(writes.maker.row())};
  for (int cycle = 0; cycle < 20; ++cycle) {
    for (std::size_t calls = writes.random.below(5); calls > 0; --calls) {
      if (writes.random.one_in(3)) {
        std::vector<Row> gone(writes.random.any_scale(seen.size()));
        std::ranges::generate(gone, [&] { return writes.random.pick(seen); });
        std::ranges::for_each(gone, [&](const Row& key) { model.remove(key); });
        table.remove(gone);
      } else {
        for (const Row& row : writes.add(table, most)) {
          model.add(row);
          seen.push_back(model.key_of(row));
        }
      }
    }
    writes.graph.step();
    writes.model.rows = model.rows();
    // A key of zero may keep the sign that it first had.
    std::vector<Slack> slack(columns.size(), 0);
    slack[0].reset();
    writes.model.slack.assign(writes.model.rows.size(), slack);
    require_equal("against the model", validator.verify(), writes.model);
  }
}

} // namespace

TEST_CASE("publishers and append-only tables show rows in the order of the calls") {
  Strings columns = scalar_columns();
  columns.push_back("VectorCol");
  for (const bool blink : {false, true}) {
    CAPTURE(blink);
    for_each_seed(6, [&](std::uint64_t seed) { check_appends(blink, columns, 50, seed); });
    for_each_seed(4,
                  [&](std::uint64_t seed) { check_appends(blink, {"Name", "Qty"}, 9000, seed); });
  }
}

TEST_CASE("a keyed table applies adds and removes in order, for keys of each type") {
  std::vector<Strings> choices{"Name", "Id", {"Sym", "Bucket"}, {"DoubleCol", "Name", "Id"}};
  for (const std::string& column : scalar_columns()) {
    choices.emplace_back(column);
  }
  for (const Strings& keys : choices) {
    INFO("keys: ", joined(keys));
    for_each_seed(6, [&](std::uint64_t seed) { check_keyed(keys, 30, seed); });
  }
}

TEST_CASE("a keyed table of many blocks") {
  for_each_seed(2, [](std::uint64_t seed) { check_keyed({"Name"}, 12'000, seed); });
}

} // namespace tickgraph::harness
