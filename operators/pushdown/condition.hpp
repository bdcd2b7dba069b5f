#pragma once

#include "operators/formula/formula.hpp"
#include "storage/region_source.hpp"

namespace tickgraph {

namespace formula {
class Node;
}

/// Whether a condition holds for all of some rows, for none, or for rows that must be looked at.
enum class Verdict : std::uint8_t { Yes, No, Maybe };

/// A filter taken apart at `&&`, `||` and `!`. Its verdicts come from running the filter's own
/// nodes on a few values, so they cannot disagree with it. None throws for a value on which the
/// filter would, and none calls a function of the host's.
class Condition {
public:
  enum class Kind : std::uint8_t { All, Any, Not, Atom };

  /// Of a text that `Formula::filter` accepts.
  static Condition of_filter(const std::string& text, const FormulaScope& scope);

  [[nodiscard]] Kind kind() const { return kind_; }
  [[nodiscard]] const std::vector<Condition>& parts() const { return parts_; }
  /// The index in the scope of the column that alone decides it. The rest needs one.
  [[nodiscard]] std::optional<std::size_t> column() const { return column_; }

  /// Whether columns and constants alone decide it, through built-in functions.
  [[nodiscard]] bool reads_only_values() const { return reads_only_values_; }

  /// Whether bounds can decide it, as they can a comparison with a constant.
  [[nodiscard]] bool compares() const;
  /// At how many values its result may change.
  [[nodiscard]] std::size_t edge_count() const;

  [[nodiscard]] Verdict on_values(const Chunk& values) const;
  [[nodiscard]] Verdict within(const ValueBounds& bounds) const;

private:
  Condition(std::shared_ptr<const formula::Node> node, bool null_is_false,
            std::span<const std::size_t> columns, const FormulaScope& scope);

  void find_subject();
  [[nodiscard]] bool is_uniform_between(const Value& least, const Value& greatest) const;

  std::shared_ptr<const formula::Node> node_;
  /// True where a null result drops the row as false does.
  bool null_is_false_;
  std::size_t input_count_;
  bool reads_only_values_ = false;
  Kind kind_ = Kind::Atom;
  std::vector<Condition> parts_;
  std::optional<std::size_t> column_;
  Type type_;

  /// Of an atom that compares: the column, as the comparison converts it.
  const formula::Node* subject_ = nullptr;
  /// Ascending. The result is the same for all values between two of them, or if there are none,
  /// changes at most once as the value rises.
  std::vector<Value> edges_;
};

/// Orders numbers exactly, and other values as their type does. Neither is null or NaN.
bool is_below(const Value& left, const Value& right);
/// Neither null nor NaN.
bool is_ordinary(const Value& value);

} // namespace tickgraph
