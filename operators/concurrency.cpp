#include "operators/concurrency.hpp"

#include "base/errors.hpp"
#include "operators/formula/lexer.hpp"

#include <algorithm>

namespace tickgraph {
namespace {

/// Whether "Name = ..." has only literals, parentheses and binary operators.
bool is_constant(const std::string& text) {
  using formula::Token;
  const formula::Source source(text);
  const std::vector<Token> tokens = formula::tokenize(source);
  bool follows_operand = false;
  for (std::size_t index = 2; index + 1 < tokens.size(); ++index) {
    const auto [kind, word, place] = tokens[index];
    const bool is_operand = kind != Token::Symbol;
    if (kind == Token::Name ? word != "true" && word != "false" && word != "null"
                            : word == "?" || (!is_operand && !follows_operand && word != "(")) {
      return false;
    }
    follows_operand = is_operand || word == ")";
  }
  return follows_operand;
}

} // namespace

void check_barriers(std::span<const Expression> expressions, Role role) {
  std::map<std::string, const Expression*> declared;
  for (const Expression& expression : expressions) {
    const auto refuse = [&](const std::string& reason) {
      fail(ErrorKind::InvalidArgument, "\"{}\" {}", expression.text(), reason);
    };
    const auto& respected = expression.respected_barriers();
    if (role != Role::Filter && !(respected.empty() && expression.declared_barriers().empty()) &&
        is_constant(expression.text())) {
      refuse("is a constant, which is not evaluated row by row, so it can have no barrier");
    }
    for (const Barrier& barrier : expression.declared_barriers()) {
      const Expression* first = declared.emplace(barrier.name(), &expression).first->second;
      if (first != &expression) {
        refuse(fmt::format("declares barrier '{}', which \"{}\" has declared", barrier.name(),
                           first->text()));
      }
    }
    for (const Barrier& barrier : respected) {
      const auto found = declared.find(barrier.name());
      if (role == Role::ViewColumn) {
        refuse(
            "respects a barrier, but a view is computed whenever it is read; use update or select");
      }
      if (found == declared.end()) {
        refuse(
            fmt::format("respects barrier '{}', which no earlier expression of this call declares",
                        barrier.name()));
      }
      if (found->second == &expression && role != Role::Filter) {
        refuse(fmt::format("respects barrier '{}', which it declares itself", barrier.name()));
      }
    }
  }
}

bool is_stateful(const Expression& expression, const Formula& formula, bool stateless_by_default) {
  // Only the host's functions can have state.
  return expression.is_serial() || (!stateless_by_default && formula.uses().impure_function);
}

bool waits_for(const Expression& later, const Expression& earlier) {
  const auto& respected = later.respected_barriers();
  return std::ranges::find_first_of(respected, earlier.declared_barriers()) != respected.end();
}

bool has_calls_to_interleave(const Formula& formula) {
  if (!formula.uses().impure_function) {
    return false;
  }
  const formula::Source source(formula.text());
  const std::vector<formula::Token> tokens = formula::tokenize(source);
  std::size_t calls = 0;
  for (std::size_t index = 1; index < tokens.size(); ++index) {
    calls += tokens[index - 1].kind == formula::Token::Name && tokens[index].text == "(" ? 1 : 0;
  }
  return calls > 1;
}

std::size_t ColumnOrder::earliest(const Expression& column, bool is_serial) const {
  std::size_t stages = is_serial && has_implicit_barriers_ ? last_serial_ : 0;
  for (const Barrier& barrier : column.respected_barriers()) {
    stages = std::max(stages, barriers_.at(barrier.name()));
  }
  return stages;
}

void ColumnOrder::add(const Expression& column, bool is_serial, std::size_t stages) {
  // An alias has no work of its own, but passes on what it waits for.
  stages = std::max(stages, earliest(column, is_serial));
  for (const Barrier& barrier : column.declared_barriers()) {
    barriers_[barrier.name()] = stages;
  }
  last_serial_ = is_serial ? stages : last_serial_;
}

} // namespace tickgraph
