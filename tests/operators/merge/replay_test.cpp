#include "tests/harness/fixtures.hpp"
#include "tests/harness/steps.hpp"
#include "tests/harness/values.hpp"

#include <doctest/doctest.h>

namespace tickgraph::harness {
namespace {

const Schema timed{{"Time", Type::Long}, {"Tag", Type::String}};
const ReplayOptions by_millis{.time = "Time", .unit = "ms"};

/// Gives its rows in batches of `batch_size`, each after an empty one.
class Feed final : public BatchSource {
public:
  Feed(std::string name, const Batch& rows, std::size_t batch_size)
      : name_(std::move(name)), schema_(rows.schema()), rows_(rows), batch_size_(batch_size) {}

  [[nodiscard]] std::string name() const override { return name_; }
  [[nodiscard]] const Schema& schema() const override { return schema_; }

  std::optional<Batch> next() override {
    if (given == rows_.size()) {
      return std::nullopt;
    }
    const std::size_t count = ++calls_ % 2 * std::min(batch_size_, rows_.size() - given);
    return rows_.slice(std::exchange(given, given + count), count);
  }

  std::size_t given = 0;

private:
  std::string name_;
  Schema schema_;
  Batch rows_;
  std::size_t batch_size_;
  std::size_t calls_ = 0;
};

/// Named "feed 1" and so on.
std::vector<std::unique_ptr<BatchSource>> feeds_of(const std::vector<Batch>& tables,
                                                   std::size_t batch_size = 2) {
  std::vector<std::unique_ptr<BatchSource>> feeds;
  feeds.reserve(tables.size());
  for (const Batch& rows : tables) {
    feeds.push_back(
        std::make_unique<Feed>(fmt::format("feed {}", feeds.size() + 1), rows, batch_size));
  }
  return feeds;
}

} // namespace

TEST_CASE_FIXTURE(ManualGraph, "a replay of several sources shows their rows by time") {
  const Schema turned{{"Tag", Type::String}, {"Time", Type::Long}};
  const Schema untyped{{"Time", Type::Long}, {"Tag", Type::Int}};
  const std::vector<Batch> tables{Batch(untyped, {}),
                                  Batch(timed, {{50, "a"}, {50, "b"}, {50, "c"}, {250, "g"}}),
                                  Batch(turned, {{"d", 50}, {"e", 100}, {"f", 101}})};
  const Table all = graph.replay(feeds_of(tables), by_millis).view("Tag");
  const Table latest =
      graph.replay(feeds_of(tables), {.time = "Time", .unit = "ms", .blink = true}).view("Tag");
  CHECK(all.is_append_only());
  for (const char* cycle : {"a, b, c, d, e", "f", "g", ""}) {
    graph.step();
    CHECK(text_of(latest) == cycle);
  }
  CHECK(text_of(all) == "a, b, c, d, e, f, g");
  CHECK(graph.replay(feeds_of({tables[0], tables[0]}), by_millis).size() == 0);
}

TEST_CASE("a replay of random sources equals a stable sort of them all") {
  for_each_seed(6, [](std::uint64_t seed) {
    ManualGraph fixture;
    Random random(seed);
    std::vector<Batch> tables(2 + random.below(5));
    Frame all{.schema = {{"Time", Type::Instant}, {"Tag", Type::String}}};
    for (Batch& table : tables) {
      std::vector<Row> rows(random.below(5000));
      std::int64_t nanos = 0;
      for (Row& row : rows) {
        nanos += random.one_in(700) ? 2000 : random.between(0, 2);
        row = {Instant(Duration(nanos)),
               random.one_in(9) ? Value::null(Type::String) : std::to_string(all.rows.size())};
        all.rows.push_back(row);
      }
      table = Batch(all.schema, rows);
    }
    const Table replayed =
        fixture.graph.replay(feeds_of(tables, 1 + random.below(6000)), {.time = "Time"});
    fixture.graph.step();
    require_equal("replayed", read(replayed.snapshot()), sort("Time").recompute({&all}));
  });
}

TEST_CASE_FIXTURE(ManualGraph, "a replay of several sources reads them as it goes") {
  const Batch rows = runtime.empty_table(100'000).update("Time = ii").snapshot().batch();
  auto feeds = feeds_of({rows, rows}, 1000);
  const auto& first = dynamic_cast<const Feed&>(*feeds[0]);
  const Table replayed = graph.replay(std::move(feeds), by_millis);
  graph.step();
  CHECK(replayed.size() == 202);
  CHECK(first.given < 10'000);
}

TEST_CASE_FIXTURE(ManualGraph, "a replay of several sources names the one that is at fault") {
  const Batch good(timed, {{1, "a"}, {4, "d"}});
  const Batch backwards(timed, {{2, "b"}, {5, "e"}, {3, "c"}});
  const auto refuses = [&](ErrorKind kind, const char* words, const std::vector<Batch>& tables) {
    check_error(kind, words, [&] { (void)graph.replay(feeds_of(tables), by_millis); });
  };
  refuses(ErrorKind::BadInput, "feed 2: row 3: the time in column 'Time' runs backwards",
          {good, backwards});
  refuses(ErrorKind::TypeMismatch, "column 'Tag' is string in feed 1 but int in feed 2",
          {good, Batch({{"Time", Type::Long}, {"Tag", Type::Int}}, {{1, 1}})});
  refuses(ErrorKind::InvalidArgument, "feed 1 has the column 'Tag' but feed 2 does not",
          {good, Batch(std::vector{good.column("Time")})});
  refuses(ErrorKind::InvalidArgument, "replay needs a source", {});

  const Table sorted =
      graph.replay(feeds_of({good, backwards}), {.time = "Time", .unit = "ms", .sort = true});
  graph.step();
  CHECK(text_of(sorted.view("Tag")) == "a, b, c, d, e");
}

} // namespace tickgraph::harness
