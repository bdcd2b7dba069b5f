#pragma once

#include "operators/formula/formula.hpp"

#include <tickgraph/expression.hpp>

namespace tickgraph {

/// Where a list of expressions stands.
enum class Role : std::uint8_t { Filter, StoredColumn, ViewColumn };

/// Throws for a barrier that is declared twice, or respected before it is declared, and for those
/// that mean nothing in this role.
void check_barriers(std::span<const Expression> expressions, Role role);

/// Whether its rows must run in order, on one thread at a time.
bool is_stateful(const Expression& expression, const Formula& formula, bool stateless_by_default);

/// Whether `later` respects a barrier that `earlier` declares.
bool waits_for(const Expression& later, const Expression& earlier);

} // namespace tickgraph
