#pragma once

#include "recycler/heap.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

namespace tickgraph {

/// A hash map whose memory is charged to a table, as an `Array`'s is.
template <class Key, class Mapped>
using FlatMap = boost::unordered_flat_map<Key, Mapped, boost::hash<Key>, std::equal_to<>,
                                          HeapAllocator<std::pair<const Key, Mapped>>>;

} // namespace tickgraph
