#include "recycler/recyclers.hpp"

#include "base/elements.hpp"

#include <fmt/core.h>

namespace tickgraph {
namespace {

std::int64_t add_saturating(std::int64_t a, std::int64_t b) {
  return a > PoolSizes::unlimited - b ? PoolSizes::unlimited : a + b;
}

} // namespace

template <class Bytes>
PoolFamily Recyclers::add_family(std::string_view prefix, std::string_view suffix,
                                 const PoolSettings& settings, Bytes block_bytes,
                                 std::size_t in_use_bytes) {
  const auto add_pool = [&](std::string_view name, std::size_t bytes, auto floor, auto ceiling) {
    return &pools_
                .emplace_back(fmt::format("{}.{}{}", prefix, name, suffix), bytes, floor, ceiling,
                              account_)
                .pool;
  };
  PoolFamily family;
  std::int64_t floors = 0;
  std::int64_t ceilings = 0;
  for (std::size_t index = 0; index < element_count; ++index) {
    const std::int64_t ceiling = settings.maximum_capacity.of(static_cast<Element>(index));
    const std::int64_t floor = std::min(settings.capacity.of(static_cast<Element>(index)), ceiling);
    family.by_element[index] =
        add_pool(elements[index].name, block_bytes(elements[index]), floor, ceiling);
    floors = add_saturating(floors, floor);
    ceilings = add_saturating(ceilings, ceiling);
  }
  family.in_use = add_pool("inUse", in_use_bytes, floors, ceilings);
  return family;
}

Recyclers::Recyclers(const Settings& settings, const BlockShapes& shapes,
                     std::shared_ptr<MemoryBudget> budget)
    : account_(std::move(budget)) {
  const auto cells = [&](const ElementInfo& element) {
    return element.width * shapes.cells_per_block;
  };
  const auto node = [&](const ElementInfo&) { return shapes.directory_node_bytes; };
  dense_ = add_family("array", "", settings.array_pools, cells, shapes.in_use_bytes);
  sparse_ = add_family("sparsearray", "", settings.sparse_pools, cells, shapes.in_use_bytes);
  for (std::size_t level = 0; level < sparse_levels; ++level) {
    levels_[level] =
        add_family("sparsearray", fmt::format(".{}", level), settings.sparse_level_pools[level],
                   node, shapes.directory_in_use_bytes);
  }
}

void Recyclers::trim() {
  for (Named& named : pools_) {
    named.pool.trim();
  }
}

} // namespace tickgraph
