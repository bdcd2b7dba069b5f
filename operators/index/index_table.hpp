#pragma once

#include "operators/index/key_index.hpp"

namespace tickgraph {

/// The index whose own table this is, or null.
std::shared_ptr<const KeyIndex> index_behind(const TableData& table);

} // namespace tickgraph
