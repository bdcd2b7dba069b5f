#pragma once

#include <tickgraph/settings.hpp>

#include <array>
#include <string_view>

namespace tickgraph {

struct ElementInfo {
  /// As in the names of settings and pools.
  std::string_view name;
  std::size_t width;
};

/// Indexed by `Element`.
inline constexpr std::array<ElementInfo, element_count> elements = {{{"boolean", 1},
                                                                     {"byte", 1},
                                                                     {"char", 4},
                                                                     {"short", 2},
                                                                     {"int", 4},
                                                                     {"long", 8},
                                                                     {"float", 4},
                                                                     {"double", 8},
                                                                     {"object", 4}}};

} // namespace tickgraph
