#pragma once

#include <tickgraph/value.hpp>

#include <initializer_list>
#include <memory>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace tickgraph {

class Table;
struct Call;
struct Handle;

/// One string or a list of them: column names, or formulas.
class Strings : public std::vector<std::string> {
public:
  Strings() = default;
  Strings(const char* one) : vector{one} {}
  Strings(std::string one) : vector{std::move(one)} {}
  Strings(std::initializer_list<std::string> many) : vector(many) {}
  Strings(std::vector<std::string> many) : vector(std::move(many)) {}
};

/// An argument of an operation: a value, a list or named arguments, as in JSON, or a table.
class Argument {
public:
  using List = std::vector<Argument>;
  using Named = std::vector<std::pair<std::string, Argument>>;

  Argument() = default;
  Argument(Value value) : content_(std::move(value)) {}
  Argument(List list) : content_(std::move(list)) {}
  Argument(Named named) : content_(std::move(named)) {}
  Argument(const Strings& strings);
  Argument(const std::vector<Call>& calls);
  Argument(const Table& table);

  // Each is a null pointer if the argument has another shape.
  [[nodiscard]] const Value* value() const { return std::get_if<Value>(&content_); }
  [[nodiscard]] const List* list() const { return std::get_if<List>(&content_); }
  [[nodiscard]] const Named* named() const { return std::get_if<Named>(&content_); }
  [[nodiscard]] const std::shared_ptr<Handle>* table() const {
    return std::get_if<std::shared_ptr<Handle>>(&content_);
  }

private:
  std::variant<Value, List, Named, std::shared_ptr<Handle>> content_;
};

/// A table operation as a value: a step of a query file, and what each method of `Table` builds.
struct Operation {
  std::string name;
  /// Named arguments, or a bare value or list for the first one.
  Argument arguments{};
  Params params{};
};

/// A name with arguments inside an operation, such as one aggregation of `Table::agg_by`.
struct Call {
  std::string name;
  /// Named arguments, or a bare value or list for the first one.
  Argument arguments{};
};

} // namespace tickgraph
