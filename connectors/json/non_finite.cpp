#include "connectors/json/non_finite.hpp"

namespace tickgraph::json {

void for_each_non_finite(
    std::string_view lines,
    const std::function<void(std::string_view key, std::string_view quoted)>& visit) {
  constexpr auto none = std::string_view::npos;
  if (lines.find("NaN\"") == none && lines.find("Infinity\"") == none) {
    return;
  }
  std::string_view key;
  for (std::size_t open = lines.find('"'); open != none;) {
    std::size_t close = lines.find_first_of(R"("\)", open + 1);
    while (close != none && lines[close] == '\\') {
      close = lines.find_first_of(R"("\)", close + 2);
    }
    const std::size_t next = close != none ? lines.find_first_not_of(" \t", close + 1) : none;
    if (next == none) {
      return;
    }
    const std::string_view text = lines.substr(open + 1, close - open - 1);
    if (lines[next] == ':') {
      key = text;
    } else if (text == "NaN" || text == "Infinity" || text == "-Infinity") {
      visit(key, lines.substr(open, text.size() + 2));
    }
    open = lines.find('"', next);
  }
}

} // namespace tickgraph::json
