#pragma once

#include "operators/asof/as_of_rule.hpp"
#include "operators/keys/key_table.hpp"

#include <optional>

namespace tickgraph {

/// Joins two whole tables in one pass over both, with no more state than each key's latest row.
/// Gives the right rows for each of `Segments(left rows, block_rows)`, or nothing unless both
/// tables ascend by stamps that are neither strings nor null. Adds the right keys to `keys`.
std::optional<std::vector<Chunk>> sweep(const AsOfSide& left, const AsOfSide& right, AsOfRule rule,
                                        KeyTable& keys, Executor& executor);

} // namespace tickgraph
