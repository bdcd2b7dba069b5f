#pragma once

#include <tickgraph/type.hpp>

#include <cstdint>

namespace tickgraph {

/// Calls `visit` with a zero of the C++ type of `type`'s cells. Kernels choose their type by this,
/// once for a chunk. `type` must not be coded.
template <class Visit> decltype(auto) visit_cell(Type type, Visit&& visit) {
  if (type.is_floating()) {
    return type == Type::Double ? visit(double{}) : visit(float{});
  }
  switch (type.width()) {
  case 1:
    return visit(std::int8_t{});
  case 2:
    return visit(std::int16_t{});
  case 4:
    return visit(std::int32_t{});
  default:
    return visit(std::int64_t{});
  }
}

/// As `visit_cell` for code that only moves cells, which needs one copy for each width.
/// The project is built without strict aliasing, so that any cell may be moved as an integer.
template <class Visit> decltype(auto) visit_width(Type type, Visit&& visit) {
  switch (type.width()) {
  case 1:
    return visit(std::uint8_t{});
  case 2:
    return visit(std::uint16_t{});
  case 4:
    return visit(std::uint32_t{});
  default:
    return visit(std::uint64_t{});
  }
}

} // namespace tickgraph
