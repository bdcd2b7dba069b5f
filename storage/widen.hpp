#pragma once

#include "storage/cells.hpp"

#include <tickgraph/chunk.hpp>

#include <algorithm>

namespace tickgraph {

/// Numbers as longs or as doubles, which leaves two copies of a loop over them, not six.
template <class Wide> Chunk widen(Chunk values) {
  constexpr Type wide = std::is_floating_point_v<Wide> ? Type::Double : Type::Long;
  if (values.type() == wide) {
    return values;
  }
  Chunk widened(wide, values.size());
  widened.add_nulls_of(values);
  visit_cell(values.type(), [&]<class T>(T) {
    std::ranges::transform(values.cells<T>(), widened.mutable_cells<Wide>().begin(),
                           [](T cell) { return static_cast<Wide>(cell); });
  });
  return widened;
}

} // namespace tickgraph
