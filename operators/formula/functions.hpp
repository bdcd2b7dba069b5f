#pragma once

#include "operators/formula/kernel.hpp"

#include <map>

namespace tickgraph::formula {

class Builder;

/// A use of a function, a method or an operator, whose arguments are built.
struct Call {
  Builder& builder;
  std::string_view name;
  Nodes arguments;
  Place place;

  [[nodiscard]] Type type(std::size_t index) const { return arguments[index]->type; }
  /// Calls another function at the same place.
  [[nodiscard]] NodePtr forward(std::string_view other, Nodes operands) const;
  [[nodiscard]] NodePtr constant(const Value& value) const;
  /// Runs `kernel` on the arguments as they are.
  [[nodiscard]] NodePtr run(Type result, Kernel kernel, Cost cost = Cost::High) const;
};

struct Parameter {
  Parameter(Type::Scalar scalar) : type(scalar) {}
  Parameter(Type of, std::any (*prepare_text)(std::string_view) = nullptr)
      : type(of), prepare(prepare_text) {}

  Type type;
  /// Turns a constant string into what the kernel uses, such as a compiled pattern.
  std::any (*prepare)(std::string_view) = nullptr;
};

using Parameters = std::vector<Parameter>;

/// Builds the node for a call, or returns none if the call is not one that it takes.
using Binder = std::function<NodePtr(Call&)>;

/// The functions that formulas can call. An operator goes by its symbol. A method's name starts
/// with a dot, and its first argument is its receiver. A call takes the first overload that fits,
/// so narrow types are added before wide ones.
class FunctionRegistry {
public:
  struct Overload {
    /// The parameters, as errors list them.
    std::string usage;
    Binder bind;
  };

  static const FunctionRegistry& builtins();

  /// The arguments are widened to the parameters' types.
  void add(std::string_view name, Parameters parameters, Type result, Kernel kernel,
           Cost cost = Cost::High);
  void add(std::string_view name, Parameters parameters, Binder bind);
  /// For a function whose binder checks the arguments itself.
  void add_generic(std::string_view name, std::string usage, Binder bind);
  /// Gives `name` the overloads that `original` has so far.
  void alias(std::string_view name, std::string_view original);

  [[nodiscard]] std::span<const Overload> find(std::string_view name) const;
  /// Without the dots of methods.
  [[nodiscard]] std::vector<std::string> names(bool of_methods) const;

private:
  std::map<std::string, std::vector<Overload>, std::less<>> overloads_;
};

void add_arithmetic(FunctionRegistry& registry);
void add_number_functions(FunctionRegistry& registry);
void add_list_functions(FunctionRegistry& registry);
void add_random_functions(FunctionRegistry& registry);
void add_string_functions(FunctionRegistry& registry);
void add_regex_functions(FunctionRegistry& registry);
void add_time_functions(FunctionRegistry& registry);
void add_calendar_functions(FunctionRegistry& registry);
void add_vector_functions(FunctionRegistry& registry);

} // namespace tickgraph::formula
