#include "storage/print.hpp"

#include <ostream>

namespace tickgraph {

std::string to_string(const Rows& rows, const PrintOptions& options) {
  return print_ends(rows.size(), options, [&](std::size_t first, std::size_t count) {
    return rows.slice(first, count).batch();
  });
}

std::ostream& operator<<(std::ostream& stream, const Rows& rows) {
  return stream << to_string(rows);
}

} // namespace tickgraph
