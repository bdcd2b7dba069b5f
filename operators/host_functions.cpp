#include "operators/host_functions.hpp"

#include "base/errors.hpp"
#include "operators/arguments.hpp"
#include "operators/formula/builder.hpp"

#include <algorithm>

namespace tickgraph {
namespace {

using formula::KernelInput;

/// The host sees only the rows whose values are used, so a guard in the formula guards it too.
Chunk call_on_needed_rows(const Function& function, const KernelInput& input) {
  std::vector<std::uint32_t> rows;
  std::vector<std::uint32_t> places(input.count);
  const std::uint64_t one_row = 1;
  for_each_set_bit(input.count == 1 ? &one_row : input.frame.needed, input.count,
                   [&](std::size_t row) {
                     places[row] = static_cast<std::uint32_t>(rows.size());
                     rows.push_back(static_cast<std::uint32_t>(row));
                   });
  const bool needs_all = rows.size() == input.count;
  std::vector<Chunk> arguments;
  for (std::size_t index = 0; index < function.parameters.size(); ++index) {
    const Chunk all = formula::is_scalar(input[index])
                          ? formula::broadcast(input[index], input.count)
                          : input[index];
    arguments.push_back(needs_all ? all : all.take(rows));
  }
  const Chunk results = function.evaluate(arguments, rows.size());
  if (results.type() != function.result || results.size() != rows.size()) {
    fail(ErrorKind::Host, "it returned {} values of {} for {} rows of {}", results.size(),
         results.type().name(), rows.size(), function.result.name());
  }
  return needs_all ? results : results.take(places);
}

formula::Binder binder_for(const std::string& name, const std::weak_ptr<const Function>& function) {
  return [name, function](formula::Call& call) {
    const std::shared_ptr<const Function> shared = function.lock();
    if (!shared) {
      fail(ErrorKind::UnknownName, "the function '{}' was lent, and is gone", name);
    }
    if (shared->purity == Purity::Impure) {
      call.builder.uses().impure_function = true;
      // An argument that differs in every row keeps the call from being folded or shared.
      call.arguments.push_back(call.builder.row_keys(call.place));
    }
    formula::NodePtr node = call.run(
        shared->result,
        [name, shared, text = std::string(call.builder.source().text())](const KernelInput& input) {
          try {
            return call_on_needed_rows(*shared, input);
          } catch (...) {
            const Error error = current_error();
            if (input.frame.input.keys.size() == 0) {
              input.fail(0,
                         error.what()); // In folding constants, for a branch that no row may take.
            }
            throw with_context(fmt::format("function '{}' in \"{}\"", name, text), error);
          }
        });
    node->form = formula::Form::Host;
    return node;
  };
}

} // namespace

void HostFunctions::add(const std::string& name, Function function) {
  auto shared = std::make_shared<const Function>(std::move(function));
  lend(name, shared);
  const std::scoped_lock lock(mutex_);
  kept_.push_back(std::move(shared));
}

void HostFunctions::lend(const std::string& name, const std::shared_ptr<const Function>& function) {
  const auto require = [&](bool condition, std::string_view rule) {
    if (!condition) {
      fail(ErrorKind::InvalidArgument, "function '{}': {}", name, rule);
    }
  };
  const auto& builtins = formula::FunctionRegistry::builtins();
  require(is_identifier(name), "a name has letters, digits and _, and begins with a letter");
  require(builtins.find(name).empty(), "a built-in function has that name");
  require(function && function->evaluate, "it has nothing to call");
  require(function->result.scalar() != Type::Null, "its result has no type");

  const std::scoped_lock lock(mutex_);
  std::erase_if(entries_, [](const Entry& entry) { return entry.function.expired(); });
  require(std::ranges::none_of(entries_,
                               [&](const Entry& entry) {
                                 return entry.name == name &&
                                        entry.parameters == function->parameters;
                               }),
          "it is already registered with these parameters");
  entries_.push_back({name, function->parameters, function, next_number_++});
  // Formulas that are being compiled keep the old registry.
  auto all = std::make_shared<formula::FunctionRegistry>(builtins);
  for (const Entry& entry : entries_) {
    all->add(entry.name, formula::Parameters(entry.parameters.begin(), entry.parameters.end()),
             binder_for(entry.name, entry.function));
  }
  registry_ = std::move(all);
}

std::shared_ptr<const formula::FunctionRegistry> HostFunctions::registry() const {
  const std::scoped_lock lock(mutex_);
  return registry_;
}

std::string HostFunctions::identities_in(std::string_view text) const {
  const std::scoped_lock lock(mutex_);
  std::string identities;
  for (const Entry& entry : entries_) {
    if (!entry.function.expired() && text.find(entry.name) != std::string_view::npos) {
      identities += fmt::format("#{}", entry.number);
    }
  }
  return identities;
}

void HostFunctions::clear() {
  const std::scoped_lock lock(mutex_);
  registry_.reset();
  kept_.clear();
}

} // namespace tickgraph
