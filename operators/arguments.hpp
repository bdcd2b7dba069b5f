#pragma once

#include <tickgraph/operation.hpp>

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
    Calls, ///< One {name: arguments} or a list of them.
  };

  std::string_view name;
  Kind kind;
  /// A list that may be left out, and is then empty.
  bool optional = false;
};

/// Arguments that have been checked against their declaration.
class Arguments {
public:
  /// `given` has named arguments, or is the first one.
  Arguments(std::span<const Parameter> parameters, const Argument& given);

  [[nodiscard]] const std::string& text(std::string_view name) const;
  [[nodiscard]] std::vector<std::string> texts(std::string_view name) const;
  [[nodiscard]] std::int64_t integer(std::string_view name) const;
  [[nodiscard]] std::vector<Aggregation> calls(std::string_view name) const;

  /// All of them, in the order declared, so that equal calls give equal text.
  [[nodiscard]] std::string to_json() const;

private:
  [[nodiscard]] const Argument& get(std::string_view name) const;

  Argument::Named bound_;
};

/// A column given as "Name" or "New = Old".
struct ColumnPair {
  std::string result;
  std::string source;

  static ColumnPair parse(std::string_view text);
};

bool is_identifier(std::string_view name);
/// Throws unless formulas could refer to a new column by this name.
void check_column_name(std::string_view name);

} // namespace tickgraph
