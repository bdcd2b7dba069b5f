#pragma once

#include "operators/bound_formula.hpp"

// Functions see every value as a long, a double or text, which keeps their copies few.

namespace tickgraph::window {

/// What a function reads of each row.
class Input {
public:
  /// A column's values, converted to `wide`: its own type, or long or double. To a long, a
  /// floating column gives its bits.
  static Input values(const TableData& table, std::size_t column, Type wide);
  /// A long that is null where the column is.
  static Input presence(const TableData& table, std::size_t column);
  /// A long that is null unless the row passes all `filters`.
  static Input passing(std::vector<BoundFormula> filters);

  [[nodiscard]] Type type() const { return type_; }
  /// The parent's columns that it depends on.
  [[nodiscard]] const std::vector<std::size_t>& columns() const { return columns_; }
  /// Whether the two are sure to give the same values.
  [[nodiscard]] bool is_same_as(const Input& other) const;

  [[nodiscard]] Chunk read(Keys keys) const;

private:
  [[nodiscard]] Chunk test(Keys keys) const;

  Type type_ = Type::Long;
  bool is_presence_ = false;
  std::vector<std::size_t> columns_;
  ColumnPtr source_;
  std::vector<BoundFormula> filters_;
};

/// Undoes the widening of `Input::values`, for values that fit `type`.
Chunk narrowed(const Chunk& wide, Type type);

} // namespace tickgraph::window
