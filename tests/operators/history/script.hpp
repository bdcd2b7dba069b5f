#pragma once

#include "tests/harness/fixtures.hpp"
#include "tests/harness/generator.hpp"
#include "tests/harness/steps.hpp"
#include "tests/harness/validator.hpp"

#include <doctest/doctest.h>

#include <algorithm>

namespace tickgraph::harness {

using namespace std::chrono_literals;

inline const std::vector lasting_kinds{ScriptedKind::General, ScriptedKind::AddOnly,
                                       ScriptedKind::AppendOnly};

/// Random changes for tests whose twin must know the clock, or what exactly changed.
struct Script {
  /// The seed chooses the kind of table and its keys. The clock starts at `start`, in steps of 10.
  Script(const Strings& columns, std::uint64_t seed, std::size_t rows = 150, Instant start = {});

  /// Runs a cycle, and returns its change.
  ScriptedChange step();
  [[nodiscard]] const Frame& frame() const { return generator.frame(); }

  ScriptedKind kind;
  Runtime runtime;
  UpdateGraph graph;
  ScriptedSource source;
  Generator generator;
};

/// Runs `cycle` that many times, and asserts that the second half holds no more than the first.
void check_flat_memory(const Runtime& runtime, int cycles, const std::function<void(int)>& cycle);

} // namespace tickgraph::harness
