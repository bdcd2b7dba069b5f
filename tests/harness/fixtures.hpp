#pragma once

#include "tests/harness/frame.hpp"

#include <tickgraph/runtime.hpp>

#include <functional>

/// For tests that spell out their rows.
namespace tickgraph::harness {

struct ManualGraph {
  explicit ManualGraph(const RuntimeOptions& options = {}) : runtime(options) {}

  Runtime runtime;
  UpdateGraph graph = runtime.graph("main", {.clock = Clock::Manual});
};

/// The table's rows, as in "a 1, b null".
std::string text_of(const Table& table);

/// Asserts that `call` throws an `Error` of this kind, with `words` in its message.
void check_error(ErrorKind kind, const std::string& words, const std::function<void()>& call);

} // namespace tickgraph::harness
