#pragma once

#include "operators/formula/source.hpp"

#include <vector>

namespace tickgraph::formula {

struct Token {
  enum Kind : unsigned char { Name, Number, String, SingleQuoted, Symbol, End };

  Kind kind;
  /// As written, with any quotes, so that no literal equals a name or a symbol.
  std::string_view text;
  Place place;
};

/// The last token is `End`.
std::vector<Token> tokenize(const Source& source);

} // namespace tickgraph::formula
