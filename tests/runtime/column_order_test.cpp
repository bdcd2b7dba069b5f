#include "tests/runtime/fixture.hpp"

#include <mutex>
#include <numeric>
#include <set>

// The functions that must not overlap use no lock, so ThreadSanitizer also checks the order.

namespace tickgraph::harness {
namespace {

using Numbers = std::vector<std::int64_t>;

constexpr std::int64_t row_count = 1000;

Numbers from(std::int64_t first, std::size_t count = row_count) {
  Numbers numbers(count);
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

Numbers numbers_in(const Table& table, const std::string& column) {
  const Snapshot snapshot = table.snapshot();
  Numbers numbers(snapshot.size());
  for (std::size_t row = 0; row < numbers.size(); ++row) {
    numbers[row] = snapshot.value(row, column).as_long();
  }
  return numbers;
}

RuntimeOptions forced(void (*adjust)(Settings&) = nullptr, std::size_t threads = 4) {
  RuntimeOptions options{.threads = threads};
  options.settings.force_parallel_select_and_update = true;
  if (adjust != nullptr) {
    adjust(options.settings);
  }
  return options;
}

struct Selecting : ManualGraph {
  explicit Selecting(const RuntimeOptions& options = forced()) : ManualGraph(options) {
    define("next", [this](std::int64_t) { return counter++; });
    // Gives 1 only if two calls with 0 are under way at once.
    define("meet", [this](std::int64_t number) { return meet(number); }, Purity::Pure);
    define("thread", [this](std::int64_t) { return note_thread(); }, Purity::Pure);
  }

  void define(const std::string& name, const std::function<std::int64_t(std::int64_t)>& function,
              Purity purity = Purity::Impure) {
    runtime.register_function(name, per_value(function, purity));
  }

  std::int64_t meet(std::int64_t number) {
    if (number != 0) {
      return 1;
    }
    const int pair = arrivals++ / 2;
    return eventually([&] { return arrivals / 2 > pair; }) ? 1 : 0;
  }

  /// Dawdles, so that any thread that was asked to help will have.
  std::int64_t note_thread() {
    std::this_thread::sleep_for(20ms);
    const std::scoped_lock lock(mutex);
    threads.insert(std::this_thread::get_id());
    return 0;
  }

  /// The results of `formulas` on static rows, and on the same rows as they arrive in a cycle.
  void each_way(const Expressions& formulas, const std::function<void(const Table&)>& check) {
    counter = 0;
    check(numbers.update(formulas));
    counter = 0;
    const InputTable input = graph.input_table(numbers.schema());
    const Table ticking = input.table().select(formulas);
    input.add(numbers.snapshot().batch());
    graph.step();
    check(ticking);
  }

  Table numbers = runtime.empty_table(row_count).update("X = ii");
  std::int64_t counter = 0;
  std::atomic<int> arrivals = 0;
  std::mutex mutex;
  std::set<std::thread::id> threads;
};

void check_met(const Table& table) { CHECK(numbers_in(table, "A") == Numbers(row_count, 1)); }

void check_one_after_the_other(const Table& table) {
  CHECK(numbers_in(table, "A") == from(0));
  CHECK(numbers_in(table, "B") == from(row_count));
}

Selectable serial(const char* text) { return Selectable(text).with_serial(); }

TEST_CASE_FIXTURE(Selecting, "the rows of a forced column run on several threads at once") {
  each_way("A = meet(X % 999)", check_met);
}

TEST_CASE_FIXTURE(Selecting, "columns that nothing orders run side by side, even serial ones") {
  each_way({serial("A = meet(X)"), "C = A + 1", serial("B = meet(X)")}, check_met);
}

TEST_CASE("select and update use threads from their threshold on, unless disabled") {
  Selecting at_threshold({.threads = 4, .settings = {.minimum_parallel_select_rows = row_count}});
  at_threshold.each_way({"A = meet(X)", "B = meet(X)"}, check_met);

  for (const RuntimeOptions& options :
       {RuntimeOptions{.threads = 4, .settings = {.minimum_parallel_select_rows = 3}},
        forced([](Settings& s) { s.enable_parallel_select_and_update = false; })}) {
    Selecting test(options);
    CHECK(test.numbers.head(2).update({"A = thread(X)", "B = thread(X)"}).size() == 2);
    CHECK(test.threads.size() == 1);
  }
}

TEST_CASE("a snapshot reads its columns side by side from its threshold on, unless disabled") {
  Selecting at_threshold({.threads = 4, .settings = {.minimum_parallel_snapshot_rows = row_count}});
  const Batch met = at_threshold.numbers.view({"A = meet(X)", "B = meet(X)"}).snapshot().batch();
  check_met(at_threshold.runtime.new_table(met));

  for (const Settings& settings :
       {Settings{.minimum_parallel_snapshot_rows = 3},
        Settings{.enable_parallel_snapshot = false, .minimum_parallel_snapshot_rows = 1}}) {
    Selecting test({.threads = 4, .settings = settings});
    const Table view = test.numbers.head(2).view({"A = thread(X)", "B = thread(X)"});
    CHECK(view.snapshot().batch().size() == 2);
    CHECK(test.threads.size() == 1);
  }
}

TEST_CASE_FIXTURE(Selecting, "a serial column sees its rows in order") {
  each_way(serial("A = next(X)"),
           [](const Table& table) { CHECK(numbers_in(table, "A") == from(0)); });
}

TEST_CASE_FIXTURE(Selecting,
                  "a serial column with several calls finishes each row before the next") {
  each_way(serial("A = X % 2 == 0 ? next(X) : next(-X)"),
           [](const Table& table) { CHECK(numbers_in(table, "A") == from(0)); });
}

TEST_CASE_FIXTURE(Selecting, "a serial column sees added and modified rows together, in order") {
  const InputTable input = graph.input_table({{"Key", Type::Long}, {"X", Type::Long}}, {"Key"});
  const Table ticking = input.table().sort("Key").update(serial("A = next(X)"));
  input.add(numbers.where("X % 2 == 1").view({"Key = X", "X = -X"}).snapshot().batch());
  graph.step();
  counter = 0;
  input.add(numbers.view({"Key = X", "X"}).snapshot().batch());
  graph.step();
  CHECK(numbers_in(ticking, "A") == from(0));
}

TEST_CASE_FIXTURE(Selecting, "a barrier orders serial columns, also by way of an alias") {
  const Barrier first;
  const Barrier second;
  const Selectable declares = serial("A = next(X)").with_declared_barriers(first);
  each_way({declares, serial("B = next(X)").with_respected_barriers(first)},
           check_one_after_the_other);
  each_way({declares,
            Selectable("Y = X").with_respected_barriers(first).with_declared_barriers(second),
            serial("B = next(X)").with_respected_barriers(second)},
           check_one_after_the_other);
}

TEST_CASE_FIXTURE(Selecting, "the rows on either side of a barrier still run in parallel") {
  Numbers marks(row_count);
  define("mark", [&](std::int64_t number) { return marks[number] = meet(number % 999); });
  define("take", [&](std::int64_t number) {
    return std::exchange(marks[999 - number], 0) * meet(number % 999);
  });
  const Barrier marked;
  each_way({Selectable("M = mark(X)").with_declared_barriers(marked),
            Selectable("A = take(X)").with_respected_barriers(marked)},
           check_met);
}

TEST_CASE("implicit barriers order serial columns") {
  Selecting test(forced([](Settings& s) { s.serial_select_implicit_barriers = true; }));
  // The first column comes a stage late, so the second would otherwise overtake it.
  test.each_way({"Y = X + 1", serial("A = next(Y)"), serial("B = next(X)")},
                check_one_after_the_other);
}

TEST_CASE("columns that are not stateless by default are serial, and ordered") {
  Selecting test(forced([](Settings& s) { s.stateless_select_by_default = false; }));
  test.each_way({"Y = X + 1", "A = next(Y)", "B = next(X)"}, check_one_after_the_other);
  test.each_way("A = meet(X % 999)", check_met);
  CHECK(numbers_in(test.numbers.view(serial("A = X + 1")), "A") == from(1));
}

TEST_CASE("columns have the same values on any number of threads") {
  const auto result = [](const RuntimeOptions& options) {
    return text_of(Selecting(options)
                       .numbers.where("X % 3 > 0")
                       .update({"R = random()", "S = `s` + X", "T = sin(R) / X", "U = S + T",
                                "P = R_[ii - 1]"}));
  };
  const std::string alone = result({.threads = 1});
  CHECK(result(forced(nullptr, 2)) == alone);
  CHECK(result(forced(nullptr, 5)) == alone);
}

TEST_CASE_FIXTURE(Selecting,
                  "a misused barrier or serial mark is refused when the column is made") {
  const Barrier barrier("b");
  const Selectable declares = Selectable("A = X + 1").with_declared_barriers(barrier);
  const Selectable respects = Selectable("B = X + 2").with_respected_barriers(barrier);
  const auto refused = [&](auto method, const Expressions& formulas, const std::string& words) {
    check_error(ErrorKind::InvalidArgument, words, [&] { (void)(numbers.*method)(formulas, {}); });
  };
  for (const auto method : {&Table::select, &Table::update}) {
    refused(method, {declares, declares}, "has declared");
    refused(method, {respects, declares}, "no earlier expression");
    refused(method, declares.with_respected_barriers(barrier), "declares itself");
    refused(method, Selectable("C = (1 + 2) * 3").with_declared_barriers(barrier), "is a constant");
    refused(method, {declares, Selectable("C = `c`").with_respected_barriers(barrier)},
            "is a constant");
    for (const char* no_constant : {"C = -1", "C = (long) 1", "C = abs(1)", "X"}) {
      const Selectable column = Selectable(no_constant).with_declared_barriers(barrier);
      CHECK((numbers.*method)({column, respects}, {}).size() == row_count);
    }
  }
  for (const auto method : {&Table::view, &Table::update_view}) {
    refused(method, {declares, respects}, "a view is computed");
    refused(method, serial("A = X + 1"), "is serial");
    refused(method, "A = next(X)", "other values on every read");
    CHECK((numbers.*method)(declares, {}).size() == row_count);
  }
}

} // namespace
} // namespace tickgraph::harness
