#pragma once

#include "operators/formula/builder.hpp"

#include <optional>

namespace tickgraph::formula {

/// Whether `node` may stand where `type` is wanted, with no cast.
bool widens_to(const Node& node, Type type);
/// The narrowest type that all of `nodes` widen to.
std::optional<Type> common_type(std::span<const NodePtr> nodes);
/// Widens all of `nodes` to `type`, or else none, and says which.
bool widen_all(Builder& builder, std::span<NodePtr> nodes, Type type);
/// Widens all of `nodes` to their common type, if they have one.
std::optional<Type> unify(Builder& builder, std::span<NodePtr> nodes);

/// Widens `node`, or casts it between numbers and chars. A row whose value does not fit fails.
NodePtr convert(Builder& builder, NodePtr node, Type type);
/// As `convert`, for a cast that the formula wrote and that may be impossible.
NodePtr cast(Builder& builder, NodePtr node, Type type, Place place);

/// The type that `name` stands for in a cast.
std::optional<Type> cast_type(std::string_view name);

} // namespace tickgraph::formula
