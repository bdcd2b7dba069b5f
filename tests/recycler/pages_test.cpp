#include "recycler/pages.hpp"

#include <doctest/doctest.h>
#include <sys/mman.h>

#include <algorithm>
#include <span>

namespace tickgraph {
namespace {

bool is_mapped(char* page) { return msync(page, pages::huge, MS_ASYNC) == 0; }

TEST_CASE("freed pages serve requests of another size, with no overlap") {
  pages::trim();
  char* const first = static_cast<char*>(pages::take(3 * pages::huge));
  std::fill_n(first, 3 * pages::huge, 'a');
  pages::give_back(first, 3 * pages::huge);

  const std::span one(static_cast<char*>(pages::take(1)), pages::huge);
  const std::span three(static_cast<char*>(pages::take(2 * pages::huge + 1)), 3 * pages::huge);
  CHECK(std::ranges::count(three, 'a') == 2 * pages::huge);
  std::ranges::fill(three, 'b');
  CHECK(std::ranges::count(one, 'a') == pages::huge);
  pages::give_back(one.data(), one.size());
  pages::give_back(three.data(), three.size());
}

TEST_CASE("the pages kept for reuse follow those in use") {
  pages::trim();
  const auto kept_of = [](std::size_t count) {
    char* const memory = static_cast<char*>(pages::take(count * pages::huge));
    pages::give_back(memory, count * pages::huge);
    std::size_t kept = 0;
    for (std::size_t page = 0; page < count; ++page) {
      kept += is_mapped(memory + page * pages::huge) ? 1 : 0;
    }
    return kept;
  };
  void* const held = pages::take(400 * pages::huge);
  CHECK(kept_of(300) / 10 == 20);
  pages::give_back(held, 400 * pages::huge);
  CHECK(kept_of(300) == 64);
}

} // namespace
} // namespace tickgraph
