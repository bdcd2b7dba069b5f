#pragma once

#include "base/executor.hpp"
#include "storage/row_set.hpp"

#include <span>

namespace tickgraph {

/// The indexes 0 to `size - 1`, in the order of their words: by the first array, then the second,
/// and so on, and last by the index itself.
Array<std::uint32_t> sorted_order(std::span<const std::uint64_t* const> words, std::size_t size,
                                  Executor& executor);

/// The set of `keys`, which may come in any order and repeat. Sorts them.
RowSet row_set_of_unsorted(std::span<RowKey> keys);

} // namespace tickgraph
