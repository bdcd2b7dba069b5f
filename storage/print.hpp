#pragma once

#include <tickgraph/print.hpp>

#include <algorithm>

namespace tickgraph {

/// A value as a table shows it. Text that could pass for a null goes in quotes.
std::string cell_text(const Value& value);

/// Prints a table of `size` rows that begins with `head` and ends with `tail`.
std::string lay_out(const Batch& head, const Batch& tail, std::size_t size,
                    const PrintOptions& options);

/// `read(first, count)` gives a `Batch` of the rows to show.
template <class Read>
std::string print_ends(std::size_t size, const PrintOptions& options, Read read) {
  const std::size_t shown = std::min(size, options.max_rows);
  const std::size_t tail = shown / 2;
  return lay_out(read(0, shown - tail), read(size - tail, tail), size, options);
}

} // namespace tickgraph
