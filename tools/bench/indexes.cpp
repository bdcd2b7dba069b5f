// Measures what a data index gains, against the same work without it. docs/performance.md
// gives the method.

#include <tickgraph/tickgraph.hpp>

#include <algorithm>
#include <numeric>

namespace tickgraph::bench {
namespace {

using Work = std::function<void()>;

/// The median seconds of each, from alternating runs.
std::pair<double, double> race(int repeats, const Work& first, const Work& second) {
  std::array<std::vector<double>, 2> seconds;
  for (int run = 0; run < 2 * repeats; ++run) {
    const auto start = std::chrono::steady_clock::now();
    (run % 2 == 0 ? first : second)();
    seconds.at(static_cast<std::size_t>(run % 2))
        .push_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  std::ranges::for_each(seconds, std::ranges::sort);
  return {seconds[0][seconds[0].size() / 2], seconds[1][seconds[1].size() / 2]};
}

template <class T> void require_same(const std::array<T, 2>& results) {
  if (results[0] != results[1]) {
    throw Error(ErrorKind::Evaluation,
                fmt::format("the two ways give {} and {}", results[0], results[1]));
  }
}

Table accounts(Runtime& runtime, std::int64_t rows, std::int64_t keys) {
  return runtime.empty_table(rows).update(
      {"Id = randomLong(0, keys)", "Account = `a` + Id", "Price = randomDouble(0, 1000)"},
      {{"keys", keys}});
}

void indexed_filter(Runtime& runtime, std::int64_t keys) {
  const Table indexed = accounts(runtime, 10'000'000, keys);
  // The same columns under rows of its own, for which there is no index.
  const Table plain = indexed.where("true");
  const DataIndex by_account = data_index(indexed, "Account");
  const DataIndex by_id = data_index(indexed, "Id");
  for (const char* filter : {"Account == `a42`", "Id == 42"}) {
    std::array<std::size_t, 2> sizes{};
    const auto [scan, index] = race(
        15, [&] { sizes[0] = plain.where(filter).size(); },
        [&] { sizes[1] = indexed.where(filter).size(); });
    require_same(sizes);
    fmt::print("{} on ten million rows with {} keys: scan {:.0f} us, index {:.1f} us ({:.0f}x)\n",
               filter, keys, scan * 1e6, index * 1e6, scan / index);
  }
}

void lookups(Runtime& runtime, const std::string& column) {
  constexpr std::int64_t count = 1'000'000;
  const DataIndex index = data_index(accounts(runtime, count, 100'000), column);
  const Column keys = accounts(runtime, count, 100'000).snapshot().column(column);
  const std::vector<Row> rows = Batch({keys}).rows();
  std::array<RowKey, 2> sums{};
  const auto [single, chunked] = race(
      5,
      [&] {
        for (const Row& key : rows) {
          sums[0] += index.lookup(key);
        }
      },
      [&] {
        std::vector<RowKey> found;
        for (const Chunk& chunk : keys.chunks()) {
          index.lookup({&chunk, 1}, found);
          sums[1] = std::accumulate(found.begin(), found.end(), sums[1]);
        }
      });
  require_same(sums);
  fmt::print("A lookup by {} among 100,000 keys: alone {:.0f} ns, in a chunk {:.1f} ns ({:.0f}x)\n",
             column, single * 1e9 / count, chunked * 1e9 / count, single / chunked);
}

} // namespace
} // namespace tickgraph::bench

int main() {
  using namespace tickgraph::bench;
  tickgraph::Runtime runtime({.settings = {.memoize_results = false}});
  for (const std::int64_t keys : {100, 10'000}) {
    indexed_filter(runtime, keys);
  }
  lookups(runtime, "Id");
  lookups(runtime, "Account");
}
