#include "tests/simulation/sources.hpp"

#include "tests/harness/generator.hpp"
#include "tests/harness/keyed_model.hpp"

#include <algorithm>

namespace tickgraph::harness {
namespace {

Node static_source(Runtime& runtime, const Schema& schema, std::size_t count, std::uint64_t seed) {
  RowMaker maker(schema, seed);
  Frame frame{schema, std::vector<Row>(count)};
  std::ranges::generate(frame.rows, [&] { return maker.row(); });
  return {.step = {"static",
                   [&runtime, batch = maker.batch(frame.rows)](const auto&) {
                     return runtime.new_table(batch);
                   },
                   [frame](const auto&) { return frame; }}};
}

Node scripted_source(const UpdateGraph& graph, const Schema& schema, std::size_t rows,
                     Random& random) {
  using enum ScriptedKind;
  using enum KeyLayout;
  const auto kind = random.pick<ScriptedKind>({General, General, AddOnly, AppendOnly, Blink});
  // Spread keys leave joins no room, so they are rare.
  const auto layout =
      random.pick<KeyLayout>({Dense, Dense, Dense, Straddling, Straddling, Straddling, Spread});
  const auto generator = std::make_shared<Generator>(schema, kind, layout, rows, random.bits());
  const auto source = std::make_shared<std::unique_ptr<ScriptedSource>>();
  const auto build = [=](const auto&) {
    *source = std::make_unique<ScriptedSource>(graph, schema, kind);
    return (*source)->table();
  };
  return {.graph = &graph,
          .step = {fmt::format("scripted, kind {}, layout {}", static_cast<int>(kind),
                               static_cast<int>(layout)),
                   build, [=](const auto&) { return generator->frame(); }},
          .feed = [=] {
            if (std::optional<ScriptedChange> change = generator->next()) {
              (*source)->apply(std::move(*change));
            }
          }};
}

/// Random upserts and removals by a key of two columns, and at last a failure.
class KeyedFeed {
public:
  KeyedFeed(const UpdateGraph& graph, const Schema& schema, std::size_t rows, std::uint64_t seed)
      : schema_(schema), rows_(rows), random_(seed), maker_(schema, random_.bits()),
        model_(indexes_of(schema, keys_)), input_(graph.input_table(schema, keys_)) {}

  [[nodiscard]] const Table& table() const { return input_.table(); }
  [[nodiscard]] Frame frame() const { return {schema_, model_.rows()}; }
  [[nodiscard]] bool has_failed() const { return has_failed_; }

  void feed() {
    const std::vector<Row> present = model_.rows();
    std::vector<Row> gone(present.empty() ? 0 : random_.any_scale(present.size()) - 1);
    for (Row& key : gone) {
      key = model_.key_of(present[random_.below(present.size())]);
      model_.remove(key);
    }
    input_.remove(gone);
    std::vector<Row> added(random_.any_scale(rows_) - 1);
    for (Row& row : added) {
      row = maker_.row();
      model_.add(row);
    }
    input_.add(maker_.batch(added));
    if (random_.one_in(30)) {
      input_.fail(planted);
      has_failed_ = true;
    }
  }

private:
  Schema schema_;
  Strings keys_{"Bucket", "Sym"};
  std::size_t rows_;
  Random random_;
  RowMaker maker_;
  KeyedModel model_;
  InputTable input_;
  bool has_failed_ = false;
};

Node keyed_source(const UpdateGraph& graph, const Schema& schema, std::size_t rows,
                  std::uint64_t seed) {
  // The table must be made by `build`, in the node's scope.
  const auto state = std::make_shared<std::unique_ptr<KeyedFeed>>();
  const auto build = [=](const auto&) {
    *state = std::make_unique<KeyedFeed>(graph, schema, rows, seed);
    return (*state)->table();
  };
  return {.graph = &graph,
          .step = {"keyed", build, [=](const auto&) { return (*state)->frame(); }},
          .feed = [=] { (*state)->feed(); },
          .has_sprung = [=] { return (*state)->has_failed(); }};
}

} // namespace

Schema any_schema(Random& random) {
  std::vector<std::string> columns{"Sym", "Bucket", "Name",
                                   "Qty", "Price",  random.pick(scalar_columns())};
  columns.push_back(random.pick<std::string>({"VectorCol", "Essay", "Id", "Rising", "HotSpot"}));
  return schema_of(columns);
}

Node any_source(Runtime& runtime, const UpdateGraph& graph, const Schema& schema, std::size_t rows,
                Random& random) {
  switch (random.below(6)) {
  case 0:
    return static_source(runtime, schema, random.below(rows), random.bits());
  case 1:
    return keyed_source(graph, schema, rows, random.bits());
  default:
    return scripted_source(graph, schema, rows, random);
  }
}

} // namespace tickgraph::harness
