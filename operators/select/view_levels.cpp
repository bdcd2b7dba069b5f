#include "operators/select/view_levels.hpp"

#include "operators/formula/lexer.hpp"

#include <tickgraph/expression.hpp>

#include <algorithm>
#include <map>

namespace tickgraph {
namespace {

Expressions view_formulas(const std::string& operation, const Arguments& arguments) {
  if (operation == "view" || operation == "update_view" || operation == "lazy_update") {
    return arguments.expressions("formulas");
  }
  return operation == "select_distinct" ? Expressions(arguments.texts("formulas")) : Expressions();
}

} // namespace

std::size_t levels_added_by(const OperationKind& kind, const Arguments& arguments) {
  std::map<std::string, std::size_t, std::less<>> levels;
  const auto level_of = [&](std::string_view column) {
    const auto found = levels.find(column);
    return found != levels.end() ? found->second : 0;
  };
  std::size_t most = 1;
  for (const Expression& expression : view_formulas(kind.name, arguments)) {
    const formula::Source source(expression.text());
    const std::vector<formula::Token> tokens = formula::tokenize(source);
    if (tokens.size() < 3) {
      continue; // A bare name stands for its column.
    }
    std::size_t below = 0;
    for (const formula::Token& token : std::span(tokens).subspan(2)) {
      below = std::max(below, level_of(token.text));
      if (token.text.ends_with('_')) {
        below = std::max(below, level_of(token.text.substr(0, token.text.size() - 1)));
      }
    }
    levels[std::string(tokens[0].text)] = below + 1;
    most = std::max(most, below + 1);
  }
  return most;
}

} // namespace tickgraph
