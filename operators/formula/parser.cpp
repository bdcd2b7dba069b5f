#include "operators/formula/parser.hpp"

#include "operators/formula/conditions.hpp"
#include "operators/formula/conversions.hpp"
#include "operators/formula/lexer.hpp"
#include "operators/formula/literals.hpp"
#include "operators/formula/names.hpp"
#include "operators/formula/text.hpp"

#include <cmath>

namespace tickgraph::formula {
namespace {

constexpr int lowest_level = 1;
constexpr int equality_level = 6;
constexpr int ordering_level = 7;

constexpr std::pair<std::string_view, int> binary_levels[] = {
    {"||", 1}, {"&&", 2}, {"|", 3},  {"^", 4}, {"&", 5}, {"==", 6}, {"=", 6}, {"!=", 6}, {"<", 7},
    {"<=", 7}, {">", 7},  {">=", 7}, {"+", 8}, {"-", 8}, {"*", 9},  {"/", 9}, {"%", 9}};

/// The classes whose static members formulas may name, as in `Math.PI`.
constexpr std::string_view java_classes =
    " Boolean Byte DateTimeUtils DayOfWeek Double Float Integer Long Math Short String ";

bool is_among(std::string_view words, std::string_view word) {
  return words.find(fmt::format(" {} ", word)) != std::string_view::npos;
}

/// Zero for a token that is no binary operator.
int level_of(const Token& token) {
  for (const auto& [symbol, level] : binary_levels) {
    if (symbol == token.text) {
      return level;
    }
  }
  return 0;
}

bool is_comparison(const Token& token) {
  return level_of(token) == equality_level || level_of(token) == ordering_level;
}

bool is_keyword(const Token& token, std::string_view keyword) {
  std::string buffer;
  return change_case(token.text, LetterCase::Lower, buffer) == keyword;
}

/// Reads by recursive descent, and has the builder type each node as soon as it is complete.
class Parser {
public:
  explicit Parser(Builder& builder)
      : builder_(builder), source_(builder.source()), tokens_(tokenize(source_)) {}

  Assignment column() {
    const Token& name = peek();
    if (name.kind == Token::Name && peek(1).kind == Token::End) {
      return {std::string(name.text), builder_.column(name.text, name.place)};
    }
    if (name.kind != Token::Name || peek(1).text != "=") {
      source_.fail(ErrorKind::InvalidArgument, peek(name.kind == Token::Name ? 1 : 0).place,
                   "a column formula is written as Name = expression");
    }
    source_.blame(name.place, [&] { check_column_name(name.text); });
    next_ = 2;
    return {std::string(name.text), whole(expression())};
  }

  NodePtr filter() {
    const bool ignore_case = is_keyword(peek(1), "icase");
    const bool negated = is_keyword(peek(ignore_case ? 2 : 1), "not");
    const std::size_t keyword = 1 + (ignore_case ? 1 : 0) + (negated ? 1 : 0);
    if (peek().kind != Token::Name || !is_keyword(peek(keyword), "in")) {
      literal_type_ = simple_filter_type();
      return whole(expression());
    }
    NodePtr subject = builder_.column(peek().text, peek().place);
    literal_type_ = subject->type;
    const Place place = peek(keyword).place;
    next_ = keyword + 1;
    Nodes items;
    do {
      items.push_back(unary());
    } while (take(","));
    NodePtr found = whole(match(builder_, std::move(subject), items, ignore_case, place));
    return negated ? negate(builder_, std::move(found), place) : found;
  }

private:
  /// Counts one level of recursion while it lives.
  class Nested {
  public:
    explicit Nested(Parser& parser) : depth_(parser.depth_) {
      if (depth_++ > deepest_nesting) {
        parser.source_.fail(ErrorKind::InvalidArgument, parser.peek().place,
                            "the formula nests more than {} deep; split it into several columns",
                            deepest_nesting);
      }
    }
    Nested(const Nested&) = delete;
    Nested& operator=(const Nested&) = delete;
    ~Nested() { --depth_; }

  private:
    std::size_t& depth_;
  };

  [[nodiscard]] const Token& peek(std::size_t ahead = 0) const {
    return tokens_[std::min(next_ + ahead, tokens_.size() - 1)];
  }

  const Token& advance() {
    const Token& token = peek();
    ++next_;
    return token;
  }

  bool take(std::string_view symbol) {
    const bool found = peek().text == symbol;
    next_ += found ? 1 : 0;
    return found;
  }

  void expect(std::string_view symbol) {
    if (!take(symbol)) {
      fail_expected(fmt::format("'{}'", symbol));
    }
  }

  [[noreturn]] void fail_expected(std::string_view wanted) const {
    const Token& found = peek();
    source_.fail(ErrorKind::InvalidArgument, found.place, "expected {} but {}", wanted,
                 found.kind == Token::End ? "the formula ends"
                                          : fmt::format("found '{}'", found.text));
  }

  [[nodiscard]] NodePtr whole(NodePtr node) const {
    if (peek().kind != Token::End) {
      fail_expected("the end of the formula");
    }
    return node;
  }

  /// The column's type if all is `Column op literal` or the reverse, and otherwise null.
  [[nodiscard]] Type simple_filter_type() const {
    Type type;
    std::string shape;
    for (const Token& token : std::span(tokens_).first(std::min<std::size_t>(tokens_.size(), 5))) {
      const Field* field = token.kind == Token::Name ? builder_.find_column(token.text) : nullptr;
      const bool is_literal = token.kind == Token::Number || token.kind == Token::SingleQuoted;
      type = field != nullptr ? field->type : type;
      shape += field != nullptr           ? 'X'
               : is_literal               ? '1'
               : token.kind == Token::End ? '$'
               : is_comparison(token)     ? '<'
               : token.text == "-"        ? '-'
                                          : '?';
    }
    return is_among(" X<1$ X<-1$ 1<X$ -1<X$ ", shape) ? type : Type();
  }

  NodePtr expression() {
    const Nested nested(*this);
    NodePtr condition = binary(lowest_level);
    const Place place = peek().place;
    if (!take("?")) {
      return condition;
    }
    NodePtr if_true = expression();
    expect(":");
    return choose(builder_, std::move(condition), std::move(if_true), expression(), place);
  }

  NodePtr binary(int lowest) {
    NodePtr left = unary();
    for (int level = 0; (level = level_of(peek())) >= lowest;) {
      const Token& symbol = advance();
      Nodes operands{std::move(left)};
      do {
        const Nested nested(*this);
        operands.push_back(binary(level + 1));
      } while ((symbol.text == "&&" || symbol.text == "||") && take(symbol.text));
      left = combine(symbol, std::move(operands));
    }
    return left;
  }

  NodePtr combine(const Token& symbol, Nodes operands) {
    if (symbol.text == "&&" || symbol.text == "||") {
      return connect(builder_, symbol.text == "&&" ? Connective::And : Connective::Or,
                     std::move(operands), symbol.place);
    }
    if (is_comparison(symbol)) {
      return compare(builder_, symbol.text == "=" ? "==" : symbol.text, operands[0], operands[1],
                     symbol.place);
    }
    return builder_.call(symbol.text, std::move(operands), symbol.place);
  }

  NodePtr unary() {
    const Token& first = peek();
    if (first.text == "-" && peek(1).kind == Token::Number) {
      ++next_;
      return number(advance(), true);
    }
    if (take("-") || take("!")) {
      const Nested nested(*this);
      return first.text == "!" ? negate(builder_, unary(), first.place)
                               : builder_.call("-", {unary()}, first.place);
    }
    if (first.text == "(" && peek(2).text == ")" && !builder_.is_variable(peek(1).text)) {
      if (const auto type = cast_type(peek(1).text)) {
        const Nested nested(*this);
        const Place place{first.place.begin, peek(2).place.end};
        next_ += 3;
        return cast(builder_, unary(), *type, place);
      }
    }
    return members_of(primary());
  }

  NodePtr members_of(NodePtr node) {
    while (true) {
      const Place place = peek().place;
      if (take("[")) {
        node = builder_.call("[]", {node, expression()}, place);
        expect("]");
      } else if (take(".")) {
        const Token& member = member_name();
        // An array's length is a field.
        const bool is_field = member.text == "length" && peek().text != "(";
        node = builder_.call(fmt::format(".{}", member.text),
                             is_field ? Nodes{node} : argument_list({node}), member.place);
      } else if (is_keyword(peek(), "in") || is_keyword(peek(), "not") ||
                 is_keyword(peek(), "icase")) {
        source_.fail(ErrorKind::InvalidArgument, place,
                     "a match is a whole filter, written as Column [icase] [not] in a, b");
      } else {
        return node;
      }
    }
  }

  const Token& member_name() {
    if (peek().kind != Token::Name) {
      fail_expected("a name");
    }
    return advance();
  }

  Nodes argument_list(Nodes arguments) {
    expect("(");
    if (!take(")")) {
      do {
        arguments.push_back(expression());
      } while (take(","));
      expect(")");
    }
    return arguments;
  }

  NodePtr primary() {
    if (take("(")) {
      NodePtr inner = expression();
      expect(")");
      return inner;
    }
    switch (peek().kind) {
    case Token::Number:
      return number(advance(), false);
    case Token::String:
    case Token::SingleQuoted:
      return quoted(advance());
    case Token::Name:
      return named(advance());
    default:
      fail_expected("a value");
    }
  }

  NodePtr number(const Token& token, bool negative) {
    Value value = source_.blame(token.place, [&] { return number_literal(token.text, negative); });
    if (literal_type_ == Type::Float && std::isfinite(static_cast<float>(value.as_double()))) {
      value = static_cast<float>(value.as_double());
    }
    return builder_.constant(value, token.place);
  }

  NodePtr quoted(const Token& token) {
    const std::string text = source_.blame(token.place, [&] { return unquote(token.text); });
    if (token.kind == Token::String || literal_type_ == Type::String) {
      return builder_.constant(text, token.place);
    }
    if (is_period_literal(text)) {
      return builder_.period(text, token.place);
    }
    return builder_.constant(
        source_.blame(token.place, [&] { return single_quoted_literal(text); }), token.place);
  }

  NodePtr named(const Token& token) {
    if (token.text == "true" || token.text == "false" || token.text == "null") {
      return builder_.constant(token.text == "null" ? Value() : Value(token.text == "true"),
                               token.place);
    }
    if (builder_.is_column_vector(token.text) && peek().text != "(") {
      return column_vector(token);
    }
    std::string name(token.text);
    Place place = token.place;
    if (is_among(java_classes, name) && !builder_.is_variable(name) && take(".")) {
      const Token& member = member_name();
      place.end = member.place.end;
      name += fmt::format(".{}", member.text);
      if (peek().text == "(" && !builder_.is_function(name)) {
        name = member.text;
      }
    }
    return peek().text == "(" ? builder_.call(name, argument_list({}), place)
                              : builder_.variable(name, place);
  }

  NodePtr column_vector(const Token& token) {
    if (!take("[")) {
      return builder_.whole_column(token.text, token.place);
    }
    const std::optional<std::int64_t> distance = neighbour_distance();
    NodePtr node = distance ? builder_.neighbour(token.text, *distance, token.place)
                            : builder_.element(token.text, expression(), token.place);
    expect("]");
    return node;
  }

  /// Takes an index that is `i` or `ii`, alone or plus or minus a whole number.
  std::optional<std::int64_t> neighbour_distance() {
    if ((peek().text != "i" && peek().text != "ii") || builder_.is_variable(peek().text)) {
      return std::nullopt;
    }
    if (peek(1).text == "]") {
      ++next_;
      return 0;
    }
    const bool is_back = peek(1).text == "-";
    if ((!is_back && peek(1).text != "+") || peek(2).kind != Token::Number || peek(3).text != "]") {
      return std::nullopt;
    }
    const Value distance =
        source_.blame(peek(2).place, [&] { return number_literal(peek(2).text, is_back); });
    if (!distance.type().is_integer()) {
      return std::nullopt;
    }
    next_ += 3;
    return distance.as_long();
  }

  Builder& builder_;
  const Source& source_;
  std::vector<Token> tokens_;
  std::size_t next_ = 0;
  std::size_t depth_ = 0;
  /// A simple filter reads its literals as its column's type, so that `Price == 0.1` finds the
  /// floats that print as 0.1, and `Sym == 'AAPL'` compares with a string.
  Type literal_type_;
};

} // namespace

Assignment parse_column(Builder& builder) {
  // A file may give a column a name that is no identifier, and it can still be selected.
  if (const std::string_view text = builder.source().text(); builder.find_column(text) != nullptr) {
    return {std::string(text), builder.column(text, {0, text.size()})};
  }
  return Parser(builder).column();
}

NodePtr parse_filter(Builder& builder) {
  return as_condition(builder, Parser(builder).filter(), "a filter");
}

} // namespace tickgraph::formula
