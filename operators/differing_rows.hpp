#pragma once

#include "storage/cells.hpp"

#include <tickgraph/chunk.hpp>

#include <vector>

namespace tickgraph {

/// The rows in which two chunks of one type differ, or for which `also` holds.
template <class Also>
std::vector<std::uint32_t> differing_rows(const Chunk& a, const Chunk& b, Also also) {
  std::vector<std::uint32_t> rows;
  rows.reserve(a.size());
  visit_width(a.type(), [&]<class T>(T) {
    for (std::uint32_t row = 0; row < a.size(); ++row) {
      const bool same = a.is_null(row) || b.is_null(row) ? a.is_null(row) == b.is_null(row)
                        : a.type().is_coded()            ? a.text(row) == b.text(row)
                                                         : a.cells<T>()[row] == b.cells<T>()[row];
      if (!same || also(row)) {
        rows.push_back(row);
      }
    }
  });
  return rows;
}

} // namespace tickgraph
