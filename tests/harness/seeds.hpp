#pragma once

#include <tickgraph/runtime.hpp>

#include <bit>
#include <cstdint>
#include <functional>
#include <random>

namespace tickgraph::harness {

/// Uses the generator's raw output, because distributions differ between standard libraries.
class Random {
public:
  explicit Random(std::uint64_t seed) : generator_(seed) {}

  std::uint64_t bits() { return generator_(); }
  std::size_t below(std::size_t count) { return bits() % count; }
  /// Both ends included.
  std::int64_t between(std::int64_t low, std::int64_t high) {
    return low + static_cast<std::int64_t>(below(static_cast<std::size_t>(high - low) + 1));
  }
  bool one_in(std::size_t count) { return below(count) == 0; }
  /// From 1 to `most`, each order of magnitude being as likely as any other.
  std::size_t any_scale(std::size_t most) {
    return 1 + below(std::min(most, std::size_t{2} << below(std::bit_width(most))));
  }
  template <class T> T pick(const std::vector<T>& choices) {
    return choices[below(choices.size())];
  }

private:
  std::mt19937_64 generator_;
};

/// Calls `run` with the seeds below `count`. If it throws, the test case fails and names the seed;
/// so does a crash. TICKGRAPH_SEED=N in the environment runs only seed N, and
/// TICKGRAPH_SEED_FACTOR=N runs N times as many.
void for_each_seed(std::uint64_t count, const std::function<void(std::uint64_t)>& run);

/// Odd seeds get real threads and even ones the seeded scheduler. Work of any size is parallel.
RuntimeOptions runtime_options(std::uint64_t seed);

} // namespace tickgraph::harness
