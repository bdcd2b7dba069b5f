#pragma once

#include <functional>
#include <string_view>

namespace tickgraph::json {

/// Calls `visit` for each value in JSON Lines that is "NaN", "Infinity" or "-Infinity", by which
/// writers spell the numbers that JSON lacks. `key` is the object's, and `quoted` lies in `lines`.
void for_each_non_finite(
    std::string_view lines,
    const std::function<void(std::string_view key, std::string_view quoted)>& visit);

} // namespace tickgraph::json
