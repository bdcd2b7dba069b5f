#include "storage/sorting.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <random>

namespace tickgraph {
namespace {

struct Backwards final : Executor {
  void run(std::size_t count, const std::function<void(std::size_t)>& part) override {
    while (count-- > 0) {
      part(count);
    }
  }
};

} // namespace

TEST_CASE("sorted_order is a stable sort by several words, whichever bits differ") {
  std::mt19937_64 random(1);
  Backwards executor;
  for (const std::size_t size : {0, 1, 20, 1000, 70'000}) {
    for (const std::uint64_t mask :
         {all_bits, std::uint64_t{7}, std::uint64_t{0}, all_bits << 62 | 3}) {
      std::vector<std::uint64_t> first(size);
      std::vector<std::uint64_t> second(size);
      std::ranges::generate(first, [&] { return random() & mask; });
      std::ranges::generate(second, [&] { return (random() % 50) << 58; });
      const auto order = sorted_order(
          std::array<const std::uint64_t*, 2>{first.data(), second.data()}, size, executor);
      const auto out_of_order = [&](std::uint32_t a, std::uint32_t b) {
        return std::tie(first[a], second[a], a) >= std::tie(first[b], second[b], b);
      };
      CHECK(order.size() == size);
      CHECK(std::ranges::adjacent_find(order, out_of_order) == order.end());
    }
  }
}

} // namespace tickgraph
