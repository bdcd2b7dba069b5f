#pragma once

#include <tickgraph/function.hpp>

#include <map>
#include <memory>
#include <mutex>

namespace tickgraph {

namespace formula {
class FunctionRegistry;
}

/// The functions that one runtime's formulas can call: the built-in ones, and the host's.
/// Threads: any.
class HostFunctions {
public:
  /// Throws if a built-in function has that name, or one of the host's that name and parameters.
  void add(const std::string& name, Function function);
  /// Null while the host has added none.
  [[nodiscard]] std::shared_ptr<const formula::FunctionRegistry> registry() const;
  /// A function may hold handles, and through them this object.
  void clear();

private:
  mutable std::mutex mutex_;
  std::shared_ptr<const formula::FunctionRegistry> registry_;
  std::multimap<std::string, std::vector<Type>> signatures_;
};

} // namespace tickgraph
