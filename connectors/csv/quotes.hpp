#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace tickgraph::csv {

/// The spaces between closing quotes and the ends of their cells, in rows that begin on `line`.
/// Throws if anything else stands there. Arrow's parser would join that to the cell, and so take a
/// stray quote for one that encloses all the rows up to the next.
std::vector<std::string_view> check_quotes(std::string_view rows, std::int64_t line,
                                           char delimiter);

[[noreturn]] void refuse_open_quote(std::int64_t line);

} // namespace tickgraph::csv
