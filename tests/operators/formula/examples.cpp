#include "tests/operators/formula/examples.hpp"

#include <doctest/doctest.h>
#include <hwy/targets.h>

#include <functional>

namespace tickgraph::test {
namespace {

/// Calls `check` with each layout of the sample, on each set of vector instructions at hand.
void for_each_layout(const std::function<void(const Rows&)>& check) {
  static const Rows layouts[] = {sample(), repeat_sample(132, false), repeat_sample(200, true)};
  static const std::int64_t supported = hwy::SupportedTargets();
  for (const std::int64_t allowed : {~(HWY_AVX2 | (HWY_AVX2 - 1)), ~(HWY_AVX2 - 1), ~0LL}) {
    hwy::SetSupportedTargetsForTest(supported & allowed);
    for (const Rows& rows : layouts) {
      check(rows);
    }
  }
}

std::string describe(const Chunk& values, std::size_t first) {
  std::string listed;
  bool all_same = true;
  for (std::size_t row = first; row < first + sample_rows; ++row) {
    listed += (row > first ? ", " : "") + values.value(row).to_string();
    all_same = all_same && values.value(row).to_string() == values.value(first).to_string();
  }
  return values.type().name() + ": " + (all_same ? values.value(first).to_string() : listed);
}

template <class Run> void check_failure(ErrorKind kind, const Example& example, const Run& run) {
  for_each_layout([&](const Rows& rows) {
    std::string message = "no error";
    try {
      run(rows);
    } catch (const Error& error) {
      message = error.kind() == kind ? error.what() : std::string("another kind: ") + error.what();
    }
    INFO(example.formula.substr(0, 100), " gave ", message);
    CHECK((message.find(example.expected) != std::string::npos && !message.starts_with("another")));
  });
}

} // namespace

void check_values(Examples examples) {
  for (const Example& example : examples) {
    INFO(example.formula.substr(0, 100));
    for_each_layout([&](const Rows& rows) {
      std::string found;
      CHECK_NOTHROW([&] {
        const Chunk values = rows.evaluate(rows.column("X = " + example.formula));
        REQUIRE(values.size() == rows.chunks[0].size());
        for (std::size_t first = 0;
             first < values.size() && (first == 0 || found == example.expected);
             first += sample_rows) {
          found = describe(values, first);
        }
      }());
      CHECK(found == example.expected);
    });
  }
}

void check_filters(Examples examples) {
  for (const Example& example : examples) {
    INFO(example.formula.substr(0, 100));
    for_each_layout([&](const Rows& rows) {
      std::string expected;
      while (expected.size() < rows.chunks[0].size()) {
        expected += example.expected;
      }
      std::string found;
      CHECK_NOTHROW(found = rows.test(rows.filter(example.formula)));
      CHECK(found == expected);
    });
  }
}

void check_errors(ErrorKind kind, Examples examples) {
  for (const Example& example : examples) {
    check_failure(kind, example, [&](const Rows& rows) {
      return rows.evaluate(rows.column("X = " + example.formula));
    });
  }
}

void check_filter_errors(ErrorKind kind, Examples examples) {
  for (const Example& example : examples) {
    check_failure(kind, example,
                  [&](const Rows& rows) { return rows.test(rows.filter(example.formula)); });
  }
}

} // namespace tickgraph::test
