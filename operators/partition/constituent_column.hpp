#pragma once

namespace tickgraph {

/// The last column of a partitioned table, after its keys.
inline constexpr const char* constituent_column = "__CONSTITUENT__";

} // namespace tickgraph
