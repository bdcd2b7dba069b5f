#pragma once

#include <tickgraph/value.hpp>

#include <initializer_list>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace tickgraph {

/// One string or a list of them: column names, or formulas.
class Strings : public std::vector<std::string> {
public:
  Strings() = default;
  Strings(const char* one) : vector{one} {}
  Strings(std::string one) : vector{std::move(one)} {}
  Strings(std::initializer_list<std::string> many) : vector(many) {}
  Strings(std::vector<std::string> many) : vector(std::move(many)) {}
};

/// An argument of an operation: a value, a list, or named arguments. It has the shape of JSON.
class Argument {
public:
  using List = std::vector<Argument>;
  using Named = std::vector<std::pair<std::string, Argument>>;

  Argument() = default;
  Argument(Value value) : content_(std::move(value)) {}
  Argument(List list) : content_(std::move(list)) {}
  Argument(Named named) : content_(std::move(named)) {}
  Argument(const Strings& strings);

  // Each is a null pointer if the argument has another shape.
  [[nodiscard]] const Value* value() const { return std::get_if<Value>(&content_); }
  [[nodiscard]] const List* list() const { return std::get_if<List>(&content_); }
  [[nodiscard]] const Named* named() const { return std::get_if<Named>(&content_); }

private:
  std::variant<Value, List, Named> content_;
};

/// A table operation as a value: a step of a query file, and what each method of `Table` builds.
struct Operation {
  std::string name;
  /// Named arguments, or a bare value or list for the first one.
  Argument arguments{};
  Params params{};
};

/// One aggregation of `Table::agg_by`. In `cols`, "New = Old" names the result.
struct Aggregation {
  std::string name;
  Argument arguments{};
};

namespace agg {

/// The number of rows, nulls included.
Aggregation count(const std::string& col);
// These skip nulls, and give null for a group that has no value.
Aggregation sum(const Strings& cols);
Aggregation avg(const Strings& cols);
/// The sample variance.
Aggregation var(const Strings& cols);
/// The sample standard deviation.
Aggregation std(const Strings& cols);
Aggregation min(const Strings& cols);
Aggregation max(const Strings& cols);
Aggregation weighted_sum(const std::string& wcol, const Strings& cols);
Aggregation weighted_avg(const std::string& wcol, const Strings& cols);
// The value in the group's first or last row, even if it is null.
Aggregation first(const Strings& cols);
Aggregation last(const Strings& cols);

} // namespace agg

} // namespace tickgraph
