#pragma once

#include <tickgraph/operation.hpp>

namespace tickgraph {

/// Orders expressions within one call of `where`, `select` or `update`. It is only an identity,
/// which its copies share.
class Barrier {
public:
  /// Unlike every other.
  Barrier();
  /// The same as every other with this name.
  explicit Barrier(std::string name) : name_(std::move(name)) {}

  [[nodiscard]] const std::string& name() const { return name_; }
  bool operator==(const Barrier&) const = default;

private:
  std::string name_;
};

/// A filter or a column's formula, with the order in which it must be evaluated. Without any, its
/// rows may run on several threads and in any order, and a filter may run before earlier ones.
class Expression {
public:
  Expression(const char* text) : text_(text) {}
  Expression(std::string text) : text_(std::move(text)) {}

  /// Its rows run in order, on one thread at a time. No filter moves across a serial filter.
  [[nodiscard]] Expression with_serial() const;
  /// It finishes all its rows before any expression that respects these barriers starts.
  [[nodiscard]] Expression with_declared_barriers(const std::vector<Barrier>& barriers) const;
  [[nodiscard]] Expression with_declared_barriers(const Barrier& barrier) const {
    return with_declared_barriers(std::vector{barrier});
  }
  /// Each must be declared by an earlier expression of the same call.
  [[nodiscard]] Expression with_respected_barriers(const std::vector<Barrier>& barriers) const;
  [[nodiscard]] Expression with_respected_barriers(const Barrier& barrier) const {
    return with_respected_barriers(std::vector{barrier});
  }

  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] bool is_serial() const { return is_serial_; }
  [[nodiscard]] const std::vector<Barrier>& declared_barriers() const { return declared_; }
  [[nodiscard]] const std::vector<Barrier>& respected_barriers() const { return respected_; }

private:
  std::string text_;
  bool is_serial_ = false;
  std::vector<Barrier> declared_;
  std::vector<Barrier> respected_;
};

using Filter = Expression;
using Selectable = Expression;

/// One expression or a list of them.
class Expressions : public std::vector<Expression> {
public:
  Expressions() = default;
  Expressions(const char* one) : vector{one} {}
  Expressions(std::string one) : vector{std::move(one)} {}
  Expressions(Expression one) : vector{std::move(one)} {}
  Expressions(std::initializer_list<Expression> many) : vector(many) {}
  Expressions(std::vector<Expression> many) : vector(std::move(many)) {}
  Expressions(const std::vector<std::string>& many) : vector(many.begin(), many.end()) {}

  /// As a query file has them.
  [[nodiscard]] Argument argument() const;
};

} // namespace tickgraph
