#pragma once

#include <tickgraph/function.hpp>

#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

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
  /// The same, but only the caller and the formulas that call it keep it.
  void lend(const std::string& name, const std::shared_ptr<const Function>& function);
  /// Null while the host has added none.
  [[nodiscard]] std::shared_ptr<const formula::FunctionRegistry> registry() const;
  /// Tells apart the functions that `text` may call, since a lent one's name can pass to another.
  [[nodiscard]] std::string identities_in(std::string_view text) const;
  /// A function may hold handles, and through them this object.
  void clear();

private:
  struct Entry {
    std::string name;
    std::vector<Type> parameters;
    std::weak_ptr<const Function> function;
    std::size_t number;
  };

  mutable std::mutex mutex_;
  std::shared_ptr<const formula::FunctionRegistry> registry_;
  std::vector<Entry> entries_;
  std::size_t next_number_ = 0;
  std::vector<std::shared_ptr<const Function>> kept_;
};

} // namespace tickgraph
