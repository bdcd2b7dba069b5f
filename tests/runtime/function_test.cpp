#include "tests/runtime/fixture.hpp"

#include <tickgraph/lend_function.hpp>

namespace tickgraph::harness {

TEST_CASE_FIXTURE(Trades, "a function of values takes its types from its signature") {
  runtime.register_function(
      "label",
      per_value([](std::string_view sym, double size) { return fmt::format("{}x{}", sym, size); },
                Purity::Pure));
  runtime.register_function(
      "orZero",
      per_value([](std::optional<std::int64_t> size) { return size.value_or(0); }, Purity::Pure));
  runtime.register_function(
      "later", per_value([](Instant time,
                            bool moves) { return moves ? std::optional(time + 1s) : std::nullopt; },
                         Purity::Pure));
  const Table table = trades.view(
      {"L = label(Sym, Size)", "Z = orZero(Size)", "T = later('1970-01-01T00:00Z', Size > 1)"});
  input.add({{"a", 2}, {"b", nullptr}});
  graph.step();
  CHECK(text_of(table) == "ax2 2 1970-01-01T00:00:01Z, null 0 null");
  check_error(ErrorKind::TypeMismatch, "'label' takes (string, double)",
              [&] { (void)trades.view("L = label(Size)"); });
  check_error(ErrorKind::UnknownName, "did you mean 'label'?",
              [&] { (void)trades.view("L = lable(Sym, Size)"); });
}

TEST_CASE_FIXTURE(ManualGraph, "a function of chunks sees only the rows that are used") {
  std::vector<std::size_t> sizes;
  runtime.register_function("same", {{Type::Long},
                                     Type::Long,
                                     Purity::Pure,
                                     [&](std::span<const Chunk> arguments, std::size_t rows) {
                                       sizes.push_back(rows);
                                       return arguments[0];
                                     }});
  CHECK(text_of(runtime.empty_table(5).update("X = ii % 2 == 1 ? same(ii) : -1")) ==
        "-1, 1, -1, 3, -1");
  CHECK(sizes == std::vector<std::size_t>{2});
}

TEST_CASE_FIXTURE(ManualGraph,
                  "an impure function is called for each row, and never shared or viewed") {
  std::int64_t calls = 0;
  runtime.register_function("next", per_value([&] { return ++calls; }, Purity::Impure));
  const Table rows = runtime.empty_table(3);
  const Table first = rows.update("N = next()");
  CHECK(text_of(first) == "1, 2, 3");
  CHECK(text_of(rows.update("N = next()")) == "4, 5, 6");
  check_error(ErrorKind::InvalidArgument, "use update", [&] { (void)rows.view("N = next()"); });
}

TEST_CASE_FIXTURE(Trades,
                  "a function that throws or returns the wrong rows fails its table alone") {
  runtime.register_function(
      "refuse",
      per_value([](std::int64_t) -> bool { throw std::runtime_error("no"); }, Purity::Pure));
  runtime.register_function("wrong", {{Type::Long}, Type::Long, Purity::Pure, [](auto, auto) {
                                        return Chunk::repeat(1.5, 9);
                                      }});
  const Table refused = trades.where("refuse(Size)");
  const Table wrong = trades.update("X = wrong(Size)");
  const Table guarded = trades.where("Size > 0 || refuse(1)");
  tick({"a", 1});
  check_error(ErrorKind::Host, "function 'refuse' in \"refuse(Size)\": no",
              [&] { (void)refused.size(); });
  check_error(ErrorKind::Host, "9 values of double for 1 rows of long",
              [&] { (void)wrong.size(); });
  CHECK(guarded.size() == 1);
}

TEST_CASE_FIXTURE(ManualGraph, "a function belongs to one runtime, and cannot replace another") {
  const Function one = per_value([] { return 1; }, Purity::Pure);
  runtime.register_function("one", one);
  check_error(ErrorKind::InvalidArgument, "already",
              [&] { runtime.register_function("one", one); });
  check_error(ErrorKind::InvalidArgument, "built-in",
              [&] { runtime.register_function("sqrt", one); });
  check_error(ErrorKind::InvalidArgument, "letters",
              [&] { runtime.register_function("a b", one); });
  check_error(ErrorKind::UnknownName, "unknown function 'one'",
              [] { (void)Runtime().empty_table(1).update("X = one()"); });
}

TEST_CASE_FIXTURE(ManualGraph, "a lent function goes with the last table that calls it") {
  const Table rows = runtime.empty_table(1);
  auto function = std::make_shared<const Function>(
      per_value([](std::int64_t number) { return number + 7; }, Purity::Pure));
  const std::weak_ptr watched = function;
  lend_function(rows, "more", function);
  {
    const Table view = rows.view("X = more(ii)");
    function.reset();
    CHECK(view.snapshot().value(0, "X").as_long() == 7);
  }
  CHECK(watched.expired());
  check_error(ErrorKind::UnknownName, "is gone", [&] { (void)rows.view("X = more(ii)"); });
}

TEST_CASE_FIXTURE(ManualGraph, "a name that is lent again does not reuse its old results") {
  const Table rows = runtime.empty_table(1);
  const auto with_added = [&](std::int64_t term) {
    const auto function = std::make_shared<const Function>(
        per_value([term](std::int64_t number) { return number + term; }, Purity::Pure));
    lend_function(rows, "more", function);
    return rows.update("X = more(ii)");
  };
  const Table first = with_added(1);
  CHECK(with_added(2).snapshot().value(0, "X").as_long() == 2);
  CHECK(first.snapshot().value(0, "X").as_long() == 1);
}

} // namespace tickgraph::harness
