#include "operators/formula/functions.hpp"

#include "operators/formula/builder.hpp"
#include "operators/formula/conversions.hpp"

#include <cctype>

namespace tickgraph::formula {

NodePtr Call::forward(std::string_view other, Nodes operands) const {
  return builder.call(other, std::move(operands), place);
}

NodePtr Call::constant(const Value& value) const { return builder.constant(value, place); }

NodePtr Call::run(Type result, Kernel kernel, Cost cost) const {
  return builder.finish(make_kernel_node(result, place, arguments, std::move(kernel), cost));
}

const FunctionRegistry& FunctionRegistry::builtins() {
  // Never destroyed, because a worker may still be building a formula while the process exits.
  static const FunctionRegistry* const registry = [] {
    auto* all = new FunctionRegistry;
    add_arithmetic(*all);
    add_number_functions(*all);
    add_list_functions(*all);
    add_random_functions(*all);
    add_string_functions(*all);
    add_regex_functions(*all);
    add_time_functions(*all);
    add_calendar_functions(*all);
    add_vector_functions(*all);
    return all;
  }();
  return *registry;
}

void FunctionRegistry::add(std::string_view name, Parameters parameters, Type result, Kernel kernel,
                           Cost cost) {
  Binder bind = [parameters, result, kernel = std::move(kernel), cost](Call& call) {
    std::any prepared;
    for (std::size_t index = 0; index < parameters.size(); ++index) {
      const Value* value = call.arguments[index]->constant();
      if (parameters[index].prepare != nullptr && value != nullptr && !value->is_null()) {
        prepared = call.builder.source().blame(call.arguments[index]->place, [&] {
          return parameters[index].prepare(value->as_string());
        });
      }
    }
    return call.builder.finish(
        make_kernel_node(result, call.place, call.arguments, kernel, cost, std::move(prepared)));
  };
  add(name, std::move(parameters), std::move(bind));
}

void FunctionRegistry::add(std::string_view name, Parameters parameters, Binder bind) {
  std::string usage;
  for (const Parameter& parameter : parameters) {
    usage += (usage.empty() ? "" : ", ") + parameter.type.name();
  }
  add_generic(name, std::move(usage),
              [parameters = std::move(parameters), bind = std::move(bind)](Call& call) -> NodePtr {
                const auto fits = [](const NodePtr& argument, const Parameter& parameter) {
                  return widens_to(*argument, parameter.type);
                };
                if (!std::ranges::equal(call.arguments, parameters, fits)) {
                  return nullptr;
                }
                for (std::size_t index = 0; index < parameters.size(); ++index) {
                  call.arguments[index] =
                      convert(call.builder, call.arguments[index], parameters[index].type);
                }
                return bind(call);
              });
}

void FunctionRegistry::add_generic(std::string_view name, std::string usage, Binder bind) {
  overloads_[std::string(name)].push_back({std::move(usage), std::move(bind)});
}

void FunctionRegistry::alias(std::string_view name, std::string_view original) {
  for (const Overload& overload : find(original)) {
    add_generic(name, overload.usage, overload.bind);
  }
}

std::span<const FunctionRegistry::Overload> FunctionRegistry::find(std::string_view name) const {
  const auto found = overloads_.find(name);
  return found != overloads_.end() ? found->second : std::span<const Overload>();
}

std::vector<std::string> FunctionRegistry::names(bool of_methods) const {
  std::vector<std::string> names;
  for (const auto& [name, overloads] : overloads_) {
    if (of_methods ? name[0] == '.' : std::isalpha(name[0]) != 0) {
      names.push_back(name.substr(of_methods ? 1 : 0));
    }
  }
  return names;
}

} // namespace tickgraph::formula
