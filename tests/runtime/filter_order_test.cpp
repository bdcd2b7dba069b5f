#include "tests/runtime/fixture.hpp"

#include <mutex>
#include <set>

// The functions that must not overlap use no lock, so ThreadSanitizer also checks the order.

namespace tickgraph::harness {
namespace {

using Numbers = std::vector<std::int64_t>;

Numbers up_to(std::int64_t end, std::int64_t step = 1) {
  Numbers numbers;
  for (std::int64_t number = 0; number < end; number += step) {
    numbers.push_back(number);
  }
  return numbers;
}

RuntimeOptions forced(void (*adjust)(Settings&) = nullptr) {
  RuntimeOptions options{.threads = 4};
  options.settings.force_parallel_where = true;
  if (adjust != nullptr) {
    adjust(options.settings);
  }
  return options;
}

struct Filtering : ManualGraph {
  explicit Filtering(const RuntimeOptions& options = forced()) : ManualGraph(options) {
    define("note", [this](std::int64_t number) {
      noted.push_back(number);
      return true;
    });
  }

  void define(const std::string& name, const std::function<bool(std::int64_t)>& function) {
    runtime.register_function(name, per_value(function, Purity::Impure));
  }

  /// The sizes of the segments of a filter.
  std::multiset<std::size_t> segments() {
    std::mutex mutex;
    std::multiset<std::size_t> sizes;
    runtime.register_function(
        "all",
        {{Type::Long}, Type::Bool, Purity::Impure, [&](std::span<const Chunk>, std::size_t rows) {
           const std::scoped_lock lock(mutex);
           sizes.insert(rows);
           return Chunk::repeat(true, rows);
         }});
    CHECK(numbers.where("all(X)").size() == 1000);
    return sizes;
  }

  Table numbers = runtime.empty_table(1000).update("X = ii");
  Numbers noted;
};

TEST_CASE_FIXTURE(Filtering, "forced filters do run on several threads at once") {
  std::atomic<int> inside = 0;
  define("meet", [&](std::int64_t number) {
    // The first row and the last wait for each other.
    inside += number % 999 == 0 ? 1 : 0;
    return number % 999 != 0 || eventually([&] { return inside == 2; });
  });
  CHECK(numbers.where("meet(X)").size() == 1000);
}

TEST_CASE("the settings decide the segments of a filter") {
  using Sizes = std::multiset<std::size_t>;
  CHECK(Filtering(RuntimeOptions()).segments() == Sizes{1000});
  CHECK(Filtering(forced()).segments().count(125) == 8);
  CHECK(Filtering(forced([](Settings& s) { s.parallel_where_segments = 3; })).segments() ==
        Sizes{333, 333, 334});
  RuntimeOptions options;
  options.settings.parallel_where_segments = 2;
  CHECK(Filtering(options).segments() == Sizes{1000});
  options.settings.parallel_where_rows_per_segment = 300;
  CHECK(Filtering(options).segments() == Sizes{500, 500});
  options.settings.parallel_where_segments = -1;
  CHECK(Filtering(options).segments() == Sizes{100, 300, 300, 300});
}

TEST_CASE("disabling parallel filters wins over forcing them") {
  Filtering test(forced([](Settings& s) { s.disable_parallel_where = true; }));
  CHECK(test.numbers.where("note(X)").size() == 1000);
  CHECK(test.noted == up_to(1000));
}

TEST_CASE_FIXTURE(Filtering, "a serial filter is a fence, and sees its rows in order") {
  std::atomic<std::size_t> before = 0;
  define("early", [&](std::int64_t number) {
    ++before;
    return noted.empty() && number % 2 == 0;
  });
  define("late", [&](std::int64_t) { return noted.size() == 500; });
  // Sorted, so that the last filter would be pushed down if it could.
  const Table result =
      numbers.sort("X").where({"early(X)", Filter("note(X)").with_serial(), "late(X)", "X < 10"});
  CHECK(text_of(result) == "0, 2, 4, 6, 8");
  CHECK(before == 1000);
  CHECK(noted == up_to(1000, 2));
}

TEST_CASE("filters that are not stateless by default are serial") {
  Filtering test(forced([](Settings& s) { s.stateless_filters_by_default = false; }));
  CHECK(test.numbers.sort("X").where({"note(X)", "X < 10"}).size() == 10);
  CHECK(test.noted == up_to(1000));
}

TEST_CASE_FIXTURE(Filtering,
                  "a filter that respects a barrier starts when its declarer has ended") {
  std::vector<std::int64_t> marks(1000);
  define("mark", [&](std::int64_t number) { return ++marks[number] == 1; });
  define("sees", [&](std::int64_t number) { return marks[999 - number] == 1; });
  const Barrier marked;
  const Expressions filters = {Filter("mark(X)").with_declared_barriers(marked), "X >= 0",
                               Filter("sees(X)").with_respected_barriers(marked)};
  CHECK(numbers.where(filters).size() == 1000);

  std::ranges::fill(marks, 0);
  const InputTable input = graph.input_table(numbers.schema());
  const Table ticking = input.table().where(filters);
  input.add(numbers.snapshot().batch());
  graph.step();
  CHECK(ticking.size() == 1000);
}

TEST_CASE_FIXTURE(Filtering,
                  "in a cycle, a serial filter sees added and modified rows in row order") {
  const InputTable input = graph.input_table({{"Key", Type::Long}, {"X", Type::Long}}, {"Key"});
  const Table ticking = input.table().where(Filter("note(X)").with_serial());
  input.add(numbers.head(500).view({"Key = X", "X = -1 - X"}).snapshot().batch());
  graph.step();
  noted.clear();
  input.add(numbers.view({"Key = X", "X"}).snapshot().batch());
  graph.step();
  CHECK(ticking.size() == 1000);
  CHECK(noted == up_to(1000));
}

TEST_CASE_FIXTURE(Filtering, "a misused barrier is refused when the filter is made") {
  const Barrier barrier("b");
  const Filter declares = Filter("X > 0").with_declared_barriers(barrier);
  const Filter respects = Filter("X > 1").with_respected_barriers(barrier);
  check_error(ErrorKind::InvalidArgument, "has declared",
              [&] { (void)numbers.where({declares, declares}); });
  check_error(ErrorKind::InvalidArgument, "no earlier expression",
              [&] { (void)numbers.where({respects, declares}); });
  CHECK(numbers.where(declares.with_respected_barriers(barrier)).size() == 999);
}

} // namespace
TEST_CASE_FIXTURE(Filtering,
                  "a serial filter makes all the calls of a row before those of the next") {
  const Table rows = runtime.empty_table(50).update("X = ii");
  CHECK(rows.where(Filter("note(2 * X) && note(2 * X + 1)").with_serial()).size() == 50);
  CHECK(noted == up_to(100));
}

} // namespace tickgraph::harness
