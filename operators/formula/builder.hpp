#pragma once

#include "operators/formula/functions.hpp"
#include "storage/interner.hpp"

namespace tickgraph::formula {

/// Makes the typed nodes of one formula, and notes what they read.
class Builder {
public:
  Builder(const Source& source, const FormulaScope& scope)
      : source_(source), scope_(scope),
        functions_(scope.functions ? *scope.functions : FunctionRegistry::builtins()) {}

  [[nodiscard]] const Source& source() const { return source_; }
  [[nodiscard]] const std::vector<std::size_t>& columns() const { return columns_; }
  [[nodiscard]] const std::vector<Reach>& reaches() const { return reaches_; }
  [[nodiscard]] FormulaUses& uses() { return uses_; }

  [[nodiscard]] const Field* find_column(std::string_view name) const;
  [[nodiscard]] bool is_variable(std::string_view name) const;
  /// Whether it is a column's name and an underscore, which stands for all that column's rows.
  [[nodiscard]] bool is_column_vector(std::string_view name) const;
  [[nodiscard]] bool is_function(std::string_view name) const {
    return !functions_.find(name).empty();
  }

  NodePtr constant(const Value& value, Place place);
  NodePtr period(std::string_view text, Place place);
  NodePtr column(std::string_view name, Place place);
  /// These three take a name that `is_column_vector`.
  NodePtr neighbour(std::string_view name, std::int64_t distance, Place place);
  NodePtr element(std::string_view name, NodePtr index, Place place);
  NodePtr whole_column(std::string_view name, Place place);
  /// A column, a parameter, a row variable or a named constant, in that order.
  NodePtr variable(std::string_view name, Place place);
  /// A value that comes from the input, but from none of its columns.
  NodePtr leaf(Type type, Place place, Kernel kernel);
  NodePtr row_keys(Place place);
  NodePtr call(std::string_view name, Nodes arguments, Place place);

  /// Every node with arguments passes through here, to be checked for depth and simplified.
  NodePtr finish(NodePtr node);

private:
  /// Its index among the formula's inputs.
  std::size_t slot_of(const Field& field, Reach reach);
  const Field& column_behind(std::string_view name, Place place);
  [[nodiscard]] std::vector<std::string> column_names() const;
  [[noreturn]] void fail_unknown_variable(std::string_view name, Place place) const;
  [[noreturn]] void fail_call(const Call& call) const;

  const Source& source_;
  const FormulaScope& scope_;
  const FunctionRegistry& functions_;
  std::vector<std::size_t> columns_;
  std::vector<Reach> reaches_;
  FormulaUses uses_;
  /// With all string constants in one dictionary, choosing between them moves only codes.
  Interner strings_;
};

} // namespace tickgraph::formula
