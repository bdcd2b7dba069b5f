#include "tests/harness/fixtures.hpp"
#include "tests/harness/generator.hpp"
#include "tests/harness/hierarchy_twins.hpp"

#include <tickgraph/tickgraph.hpp>

#include <doctest/doctest.h>

namespace tickgraph::harness {
namespace {

/// A source of random changes, of a kind and a layout that go by the seed.
struct Changing : ManualGraph {
  Changing(const std::vector<std::string>& columns, std::uint64_t seed, std::size_t rows)
      : ManualGraph(runtime_options(seed)),
        kind(seed % 6 == 5 ? ScriptedKind::AppendOnly : ScriptedKind::General),
        source(graph, schema_of(columns), kind), random(seed),
        generator(schema_of(columns), kind, static_cast<KeyLayout>(seed % 3), rows, seed) {}

  void step() {
    if (std::optional<ScriptedChange> change = generator.next()) {
      source.apply(std::move(*change));
    }
    graph.step();
  }

  ScriptedKind kind;
  ScriptedSource source;
  Random random;
  Generator generator;
};

const Schema desk_schema = {{"Desk", Type::String}, {"Sym", Type::String}, {"Qty", Type::Int}};

} // namespace

TEST_CASE("a tree equals a walk over its rows after every cycle") {
  for_each_seed(12, [](std::uint64_t seed) {
    Changing input({"Qty", "Random", "Sym"}, seed, 60);
    // Few ids, so that most parents exist, and some rows form loops.
    const Table rows =
        input.source.table()
            .view({"Id = Random % 25", "Parent = Qty % 4 == 0 ? null : Qty % 30", "Sym"})
            .last_by("Id")
            .sort("Sym");
    const bool promotes = seed % 4 < 2;
    const HierarchicalTable tree = rows.tree("Id", "Parent", promotes);
    for (int cycle = 0; cycle < 30; ++cycle) {
      input.step();
      const Batch now = rows.snapshot().batch();
      const Expansion expansion = any_expansion(input.random, now.rows(), 1);
      const std::vector<Row> expected = naive_tree(now.rows(), expansion, promotes);
      require_nodes(tree.snapshot(expansion), expected);
      require_nodes(input.runtime.new_table(now).tree("Id", "Parent", promotes).snapshot(expansion),
                    expected);
    }
  });
}

TEST_CASE("a rollup equals a recomputation after every cycle") {
  for_each_seed(12, [](std::uint64_t seed) {
    Changing input({"Sym", "Bucket", "Qty"}, seed, seed % 4 == 0 ? 8 : 60);
    const bool with_rows = seed % 4 < 2;
    const auto rollup_of = [&](const Table& table) {
      return table.rollup({agg::sum("Qty"), agg::count("N")}, {"Sym", "Bucket"}, with_rows);
    };
    const HierarchicalTable rollup = rollup_of(input.source.table());
    NaiveRollup twin;
    for (int cycle = 0; cycle < 30; ++cycle) {
      input.step();
      const std::vector<Row>& rows = input.generator.frame().rows;
      const Expansion expansion = any_expansion(input.random, rows, 2);
      twin.follow(rows);
      require_nodes(rollup.snapshot(expansion), twin.outline(expansion, with_rows));
      NaiveRollup fresh;
      fresh.follow(rows);
      require_nodes(rollup_of(input.runtime.new_table(input.generator.batch())).snapshot(expansion),
                    fresh.outline(expansion, with_rows));
    }
  });
}

TEST_CASE_FIXTURE(ManualGraph, "an outline is indented, and its labels stay text") {
  const Table table = runtime.new_table(Batch(
      desk_schema,
      {{"fx", "EUR", 1}, {"a\n  - b\x1b", "null", 2}, {"fx", {}, 4}, {"a\n  - b\x1b", "X", 8}}));
  const HierarchicalTable rollup = table.rollup({agg::sum("Qty")}, {"Desk", "Sym"});
  CHECK(fmt::format("{}", rollup.snapshot({.nodes = {{"fx"}, {"absent"}}})) ==
        "Desk / Sym         Qty\n"
        "string            long\n"
        "----------------  ----\n"
        "- (total)           15\n"
        "  - fx               5\n"
        "    . EUR            1\n"
        "    . null           4\n"
        "  + a\\n  - b\\x1b    10\n"
        "(5 rows)\n");
  CHECK(to_string(rollup.snapshot()).find("    . \"null\"") != std::string::npos);
}

TEST_CASE_FIXTURE(ManualGraph, "a tree may be very deep") {
  const HierarchicalTable chain = runtime.empty_table(50'000)
                                      .update({"Id = ii", "Parent = ii == 0 ? null : ii - 1"})
                                      .tree("Id", "Parent");
  CHECK(chain.snapshot({.nodes = {{40'000}}}).rows.size() == 40'002);
  CHECK(to_string(chain.snapshot()).find(" 49999 . 49999") != std::string::npos);
}

TEST_CASE_FIXTURE(ManualGraph, "a rollup's leaves share the columns that their values fit") {
  const Table table = runtime.new_table(Batch(desk_schema, {{"fx", "EUR", 3}}));
  const Batch rows =
      table.rollup({agg::sum("Qty"), agg::count("Sym")}, "Desk", true).snapshot().rows;
  CHECK(rows.schema().names() ==
        std::vector<std::string>{"__DEPTH__", "__EXPANDED__", "Desk", "Qty", "Sym", "Sym_Source"});
  CHECK(rows.rows() == std::vector<Row>{{0, true, {}, 3, 1, {}},
                                        {1, true, "fx", 3, 1, {}},
                                        {2, {}, "fx", 3, {}, "EUR"}});
}

TEST_CASE_FIXTURE(ManualGraph, "a rollup of a blink table covers all rows since it was made") {
  const Publisher source = graph.publisher(desk_schema);
  const HierarchicalTable rollup = source.table().rollup({agg::sum("Qty")}, "Desk");
  for (const char* desk : {"fx", "rates", "fx"}) {
    source.add({{desk, "X", 2}});
    graph.step();
  }
  CHECK(rollup.snapshot().rows.column("Qty").values() == Row{6, 4, 2});
  CHECK(rollup.snapshot().step == 3);
  check_error(ErrorKind::InvalidArgument, "blink",
              [&] { (void)source.table().rollup({agg::sum("Qty")}, "Desk", true); });
  check_error(ErrorKind::InvalidArgument, "blink",
              [&] { (void)source.table().tree("Sym", "Desk"); });
}

TEST_CASE_FIXTURE(ManualGraph, "hierarchies refuse what they cannot show") {
  using enum ErrorKind;
  const InputTable input = graph.input_table(desk_schema);
  const Table& table = input.table();
  check_error(TypeMismatch, "tree: the id 'Sym' is string but the parent 'Qty' is int",
              [&] { (void)table.tree("Sym", "Qty"); });
  check_error(InvalidArgument, "both the id and the parent",
              [&] { (void)table.tree("Sym", "Sym"); });
  check_error(InvalidArgument, "need the name '__DEPTH__'",
              [&] { (void)table.update("__DEPTH__ = 1").tree("Sym", "Desk"); });
  check_error(InvalidArgument, "rollup: it does not take median",
              [&] { (void)table.rollup({agg::median("Qty")}, "Desk"); });
  check_error(InvalidArgument, "'Desk' is named twice",
              [&] { (void)table.rollup({agg::sum("Qty")}, {"Desk", "Desk"}); });
  const HierarchicalTable rollup = table.rollup({agg::sum("Qty")}, "Desk", true);
  check_error(InvalidArgument, "has 2 values", [&] { (void)rollup.snapshot({0, {{"a", "b"}}}); });
  check_error(TypeMismatch, "column 'Desk'", [&] { (void)rollup.snapshot({0, {{7}}}); });

  const HierarchicalTable tree = table.tree("Sym", "Desk");
  input.add({{{}, "EUR", 1}, {"EUR", "EUR", 2}});
  graph.step();
  check_error(Evaluation, "several rows have the id 'EUR' in column 'Sym'",
              [&] { (void)tree.snapshot(); });
  CHECK(rollup.snapshot().rows.size() == 5);
}

} // namespace tickgraph::harness
