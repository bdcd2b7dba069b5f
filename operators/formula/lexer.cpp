#include "operators/formula/lexer.hpp"

#include "operators/formula/names.hpp"
#include "operators/formula/text.hpp"

namespace tickgraph::formula {
namespace {

constexpr std::string_view paired_symbols[] = {"&&", "||", "==", "!=", "<=", ">="};
constexpr std::string_view single_symbols = "+-*/%<>=!&|^?:.,()[]";
constexpr std::string_view refused_symbols[] = {">>>", "<<", ">>", "++", "--", "~"};

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

/// Takes all that could belong to a number, so that `1x` is one bad number.
std::size_t number_size(std::string_view text) {
  const bool hexadecimal = text.starts_with("0x") || text.starts_with("0X");
  std::size_t size = name_size(text);
  if (text.substr(size).starts_with('.')) {
    size += 1 + name_size(text.substr(size + 1));
  }
  if (!hexadecimal && (text[size - 1] == 'e' || text[size - 1] == 'E') && size < text.size() &&
      (text[size] == '+' || text[size] == '-')) {
    size += 1 + name_size(text.substr(size + 1));
  }
  return size;
}

Token token_at(const Source& source, std::size_t begin) {
  const std::string_view text = source.text().substr(begin);
  const auto token = [&](Token::Kind kind, std::size_t size) {
    return Token{kind, text.substr(0, size), {begin, begin + size}};
  };
  if (is_digit(text[0]) || (text[0] == '.' && text.size() > 1 && is_digit(text[1]))) {
    return token(Token::Number, number_size(text));
  }
  if (const std::size_t size = name_size(text); size > 0) {
    return token(Token::Name, size);
  }
  if (text[0] == '`' || text[0] == '"' || text[0] == '\'') {
    for (std::size_t at = 1; at < text.size(); at += text[at] == '\\' ? 2 : 1) {
      if (text[at] == text[0]) {
        return token(text[0] == '\'' ? Token::SingleQuoted : Token::String, at + 1);
      }
    }
    source.fail(ErrorKind::InvalidArgument, {begin, begin + 1}, "this quote is never closed");
  }
  for (const std::string_view symbol : refused_symbols) {
    if (text.starts_with(symbol)) {
      source.fail(ErrorKind::InvalidArgument, {begin, begin + symbol.size()},
                  "formulas have no operator '{}'", symbol);
    }
  }
  for (const std::string_view symbol : paired_symbols) {
    if (text.starts_with(symbol)) {
      return token(Token::Symbol, symbol.size());
    }
  }
  if (single_symbols.find(text[0]) == std::string_view::npos) {
    const Token stray = token(Token::Symbol, offset_of_code_point(text, 1));
    source.fail(ErrorKind::InvalidArgument, stray.place, "unexpected character '{}'", stray.text);
  }
  return token(Token::Symbol, 1);
}

} // namespace

std::vector<Token> tokenize(const Source& source) {
  const std::string_view text = source.text();
  if (text.size() > longest_formula) {
    source.fail(ErrorKind::InvalidArgument, {},
                "the formula has {} bytes, and the limit is {}; pass long values as parameters",
                text.size(), longest_formula);
  }
  std::vector<Token> tokens;
  for (std::size_t at = 0; (at = text.find_first_not_of(" \t\r\n", at)) != std::string_view::npos;
       at = tokens.back().place.end) {
    tokens.push_back(token_at(source, at));
  }
  tokens.push_back({Token::End, {}, {text.size(), text.size()}});
  return tokens;
}

} // namespace tickgraph::formula
