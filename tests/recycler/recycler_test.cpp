#include "recycler/recyclers.hpp"

#include <tickgraph/error.hpp>

#include <doctest/doctest.h>

#include <cmath>
#include <random>
#include <thread>

namespace tickgraph {
namespace {

struct Accounts {
  std::shared_ptr<MemoryBudget> budget = std::make_shared<MemoryBudget>(SIZE_MAX);
  MemoryAccount account{budget};
};

/// The rules, in plain arithmetic.
struct Model {
  std::int64_t floor;
  std::int64_t ceiling;
  PoolStats now{.capacity = floor};
  std::int64_t turned_away = 0;
  std::int64_t never_lent = 0;

  void cycle(std::int64_t blocks) {
    const std::int64_t misses = std::max<std::int64_t>(0, blocks - now.held);
    const std::int64_t spent = std::min(misses, turned_away);
    never_lent = std::min(never_lent, now.held + misses - blocks);
    now.capacity = std::min(ceiling, now.capacity + spent);
    const std::int64_t refused = std::max<std::int64_t>(0, now.held + misses - now.capacity);
    turned_away += refused - spent;
    now.held += misses - refused;
    now.borrows += blocks;
    now.misses += misses;
    now.discards += refused;
  }

  PoolStats end_window(double fraction) {
    const auto share =
        static_cast<std::int64_t>(std::ceil(fraction * static_cast<double>(never_lent)));
    const std::int64_t dropped = std::min(share, now.capacity - floor);
    const PoolStats ended{now.capacity - dropped, now.held - dropped, now.borrows, now.misses,
                          now.discards + dropped};
    now = {ended.capacity, ended.held};
    never_lent = now.held;
    return ended;
  }
};

void cycle(Recycler& pool, std::int64_t blocks) {
  std::vector<void*> lent(static_cast<std::size_t>(blocks));
  for (void*& block : lent) {
    block = pool.borrow();
  }
  for (void* block : lent) {
    pool.give_back(block);
  }
}

} // namespace

TEST_CASE_FIXTURE(Accounts,
                  "a pool grows in the second busy cycle, by what the first turned away") {
  Recycler pool(64, 4, 100, account);
  cycle(pool, 10);
  CHECK(pool.stats() ==
        PoolStats{.capacity = 4, .held = 4, .borrows = 10, .misses = 10, .discards = 6});
  cycle(pool, 30);
  CHECK(pool.stats().capacity == 10);
  cycle(pool, 30);
  CHECK(pool.end_window(0.5).held == 30);
  cycle(pool, 21);
  CHECK(pool.end_window(0.5) ==
        PoolStats{.capacity = 25, .held = 25, .borrows = 21, .discards = 5});
}

TEST_CASE_FIXTURE(Accounts, "a pool follows the model under random traffic") {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    CAPTURE(seed);
    std::mt19937_64 random(seed);
    const auto floor = static_cast<std::int64_t>(random() % 20);
    Model model{floor, seed % 2 == 0 ? PoolSizes::unlimited
                                     : floor + static_cast<std::int64_t>(random() % 50)};
    const double fraction = std::array{0.0, 0.1, 0.5, 1.0}[seed / 2 % 4];
    Recycler pool(64, model.floor, model.ceiling, account);
    for (int step = 0; step < 300; ++step) {
      const auto blocks = static_cast<std::int64_t>(random() % (step % 100 < 30 ? 120 : 10));
      cycle(pool, blocks);
      model.cycle(blocks);
      REQUIRE(pool.stats() == model.now);
      if (random() % 5 == 0) {
        REQUIRE(pool.end_window(fraction) == model.end_window(fraction));
      }
    }
  }
  CHECK(account.bytes() == 0);
}

TEST_CASE_FIXTURE(Accounts, "threads share a pool without losing a block") {
  Recycler pool(64, 8, 40, account);
  {
    std::vector<std::jthread> threads;
    threads.reserve(4);
    for (int thread = 0; thread < 4; ++thread) {
      threads.emplace_back([&pool, thread] {
        for (int round = 0; round < 2000; ++round) {
          cycle(pool, round % 20);
          if (thread == 0 && round % 50 == 0) {
            pool.end_window(0.5);
          }
        }
      });
    }
  }
  CHECK(pool.stats().held <= 40);
  pool.trim();
  CHECK(account.bytes() == 0);
}

TEST_CASE("each type has its own sizes, and the in-use pool their sums") {
  Settings settings;
  settings.set("array.recycler.capacity.default", "10");
  settings.set("array.recycler.capacity.double", "3");
  settings.set("array.recycler.maximumCapacity.default", "12");
  settings.set("array.recycler.maximumCapacity.int", "2");
  settings.set("sparsearray.recycler.capacity.long.2", "5");
  const Recyclers pools(settings, {8, 8, 8, 8}, std::make_shared<MemoryBudget>(SIZE_MAX));
  CHECK(pools.dense().of(Element::Long).stats().capacity == 10);
  CHECK(pools.dense().of(Element::Double).stats().capacity == 3);
  CHECK(pools.dense().of(Element::Int).stats().capacity == 2);
  CHECK(pools.dense().in_use->stats().capacity == 7 * 10 + 3 + 2);
  CHECK(pools.sparse().of(Element::Long).stats().capacity == 1024);
  CHECK(pools.sparse_level(2).in_use->stats().capacity == 8 * 1024 + 5);
  for (int round = 0; round < 3; ++round) {
    cycle(*pools.dense().in_use, 200);
  }
  CHECK(pools.dense().in_use->stats().capacity == 8 * 12 + 2);
}

TEST_CASE("a budget first has caches freed, and then refuses") {
  const auto budget = std::make_shared<MemoryBudget>(100'000);
  const MemoryAccount account(budget);
  Recycler pool(10'000, 100, 100, account);
  budget->on_pressure([&] { pool.trim(); });
  cycle(pool, 8);
  const MemoryAccount::Use use(&account);
  const Array<char> first(60'000);
  CHECK(pool.stats().held == 0);
  CHECK_THROWS_AS(Array<char>(60'000), Error);
  CHECK(budget->bytes() < 61'000);
}

} // namespace tickgraph
