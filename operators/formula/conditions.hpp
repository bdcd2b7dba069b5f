#pragma once

#include "operators/formula/builder.hpp"

// The nodes that work in bitmaps.

namespace tickgraph::formula {

/// `symbol` is one of `== != < <= > >=`. The result is never null.
NodePtr compare(Builder& builder, std::string_view symbol, NodePtr left, NodePtr right,
                Place place);

/// Fails unless `node` is a bool, or a null that can be one. `role` names it in the error.
NodePtr as_condition(Builder& builder, NodePtr node, std::string_view role);

enum class Connective : std::uint8_t { And, Or };

/// Each operand is needed only for the rows that those before it left open.
NodePtr connect(Builder& builder, Connective connective, Nodes operands, Place place);
NodePtr negate(Builder& builder, NodePtr operand, Place place);
/// `condition ? if_true : if_false`.
NodePtr choose(Builder& builder, NodePtr condition, NodePtr if_true, NodePtr if_false, Place place);
/// `count` rows, from `if_set` where `chosen` has a bit and from `if_clear` elsewhere.
Chunk select_rows(const std::uint64_t* chosen, const Chunk& if_set, const Chunk& if_clear,
                  std::size_t count);

/// `column in items`, where each item is a constant, or a vector of them.
NodePtr match(Builder& builder, NodePtr column, const Nodes& items, bool ignore_case, Place place);

} // namespace tickgraph::formula
