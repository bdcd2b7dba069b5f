#pragma once

#include "operators/formula/names.hpp"

#include <tickgraph/expression.hpp>

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace tickgraph {

/// The declaration of one argument of an operation or an aggregation.
struct Parameter {
  enum class Kind : std::uint8_t {
    Text,
    Texts, ///< One string or a list of them.
    Integer,
    Number,
    Flag,
    Duration, ///< Also as text, or in nanoseconds.
    Scalar,   ///< A value of any type.
    Named,    ///< Arguments of its own, for the operator to check.
    Calls,    ///< One {name: arguments} or a list of them.
    Table,
    Tables,
    Expressions, ///< As `Texts`, but an item may also name its text, `serial` and barriers.
  };

  std::string_view name;
  Kind kind;
  /// If it is left out, a list is then empty, and anything else is `fallback`.
  bool optional = false;
  Value fallback{};
  /// Another name that it answers to.
  std::string_view alias{};
};

/// Arguments that have been checked against their declaration.
class Arguments {
public:
  /// `given` has named arguments, or is the first one.
  Arguments(std::span<const Parameter> parameters, const Argument& given);

  /// False if it was left out and has no fallback.
  [[nodiscard]] bool has(std::string_view name) const;
  [[nodiscard]] const Argument& get(std::string_view name) const;
  [[nodiscard]] const Value& value(std::string_view name) const { return *get(name).value(); }
  [[nodiscard]] const std::string& text(std::string_view name) const;
  [[nodiscard]] std::vector<std::string> texts(std::string_view name) const;
  [[nodiscard]] std::int64_t integer(std::string_view name) const;
  [[nodiscard]] double number(std::string_view name) const { return value(name).as_double(); }
  [[nodiscard]] bool flag(std::string_view name) const { return value(name).as_bool(); }
  [[nodiscard]] Duration duration(std::string_view name) const { return Duration(integer(name)); }
  /// The index of its text, in any letter case, among `words`.
  [[nodiscard]] std::size_t choice(std::string_view name,
                                   const std::vector<std::string>& words) const;
  [[nodiscard]] std::vector<Call> calls(std::string_view name) const;
  [[nodiscard]] Expressions expressions(std::string_view name) const;

  /// The tables among them, in order. They are the operation's parents after the first, and the
  /// argument itself becomes that parent's index.
  [[nodiscard]] const std::vector<std::shared_ptr<Handle>>& tables() const { return tables_; }

  /// All of them, in the order declared, so that equal calls give equal text.
  [[nodiscard]] std::string to_json() const;

private:
  Argument bind(const Parameter& parameter, const Argument& given);

  Argument::Named bound_;
  std::vector<std::shared_ptr<Handle>> tables_;
};

/// `given`, with `replace(name)` for each text that stands where `parameters` take a table.
Argument replace_table_names(std::span<const Parameter> parameters, const Argument& given,
                             const std::function<Argument(const std::string&)>& replace);

/// A column given as "Name" or "New = Old".
struct ColumnPair {
  std::string result;
  std::string source;

  static ColumnPair split(std::string_view text);
  /// Also throws if formulas could not use the new name.
  static ColumnPair parse(std::string_view text);
};

} // namespace tickgraph
