#include "bare_loops.hpp"

#include <algorithm>
#include <thread>
#include <vector>

namespace tickgraph::bench {
namespace {

template <class T> std::vector<T> array_of(const Batch& rows, const std::string& column) {
  std::vector<T> cells;
  cells.reserve(rows.size());
  for (const Chunk& chunk : rows.column(column).chunks()) {
    const std::span<const T> part = chunk.cells<T>();
    cells.insert(cells.end(), part.begin(), part.end());
  }
  return cells;
}

std::size_t cores() { return std::max(1U, std::thread::hardware_concurrency()); }

/// Calls `work(core, begin, end)` for each core's share of the rows.
template <class Work> void on_every_core(std::size_t rows, Work work) {
  const std::size_t count = cores();
  std::vector<std::jthread> threads;
  for (std::size_t core = 1; core < count; ++core) {
    threads.emplace_back(work, core, rows * core / count, rows * (core + 1) / count);
  }
  work(0, 0, rows / count);
}

// The compiler makes vectors of this loop only with AVX2.
#ifdef __x86_64__
[[gnu::target_clones("avx2", "default")]]
#endif
void mark(const double* __restrict prices, std::uint8_t* __restrict mask, std::size_t rows) {
  for (std::size_t row = 0; row < rows; ++row) {
    mask[row] = prices[row] > 750 ? 1 : 0;
  }
}

BareLoop where(const Batch& rows) {
  return [prices = array_of<double>(rows, "Price"),
          mask = std::vector<std::uint8_t>(rows.size(), 1)]() mutable {
    on_every_core(mask.size(), [&](std::size_t, std::size_t begin, std::size_t end) {
      mark(&prices[begin], &mask[begin], end - begin);
    });
  };
}

BareLoop update(const Batch& rows) {
  return [prices = array_of<double>(rows, "Price"), sizes = array_of<std::int64_t>(rows, "Size"),
          values = std::vector<double>(rows.size(), 1)]() mutable {
    on_every_core(values.size(), [&](std::size_t, std::size_t begin, std::size_t end) {
      for (std::size_t row = begin; row < end; ++row) {
        values[row] = prices[row] * static_cast<double>(sizes[row]);
      }
    });
  };
}

struct Sums {
  double price = 0;
  std::int64_t size = 0;
};

BareLoop sum_by(const Batch& rows, std::vector<std::uint32_t> groups) {
  const std::size_t count = std::ranges::max(groups) + std::size_t{1};
  return [count, groups = std::move(groups), prices = array_of<double>(rows, "Price"),
          sizes = array_of<std::int64_t>(rows, "Size"),
          by_core = std::vector<std::vector<Sums>>(cores())]() mutable {
    on_every_core(groups.size(), [&](std::size_t core, std::size_t begin, std::size_t end) {
      // The spare page keeps two cores from writing near each other.
      by_core[core].resize(count + 4096 / sizeof(Sums));
      const std::span sums(by_core[core]);
      for (std::size_t row = begin; row < end; ++row) {
        sums[groups[row]].price += prices[row];
        sums[groups[row]].size += sizes[row];
      }
    });
  };
}

} // namespace

BareLoop bare_loop(const std::string& query, const Batch& rows) {
  if (query == "where") {
    return where(rows);
  }
  if (query == "update") {
    return update(rows);
  }
  std::vector<std::uint32_t> groups = array_of<std::uint32_t>(rows, "Sym");
  if (query == "sum_by_90900") {
    const std::uint32_t syms = std::ranges::max(groups) + 1;
    std::ranges::transform(
        groups, array_of<std::uint32_t>(rows, "Desk"), groups.begin(),
        [&](std::uint32_t sym, std::uint32_t desk) { return desk * syms + sym; });
  }
  return sum_by(rows, std::move(groups));
}

} // namespace tickgraph::bench
