#pragma once

#include "storage/column_source.hpp"

#include <tickgraph/chunk.hpp>

#include <memory>
#include <span>
#include <string>
#include <vector>

namespace tickgraph {

namespace formula {
class FunctionRegistry;
}

/// What the names in a formula may refer to. A column hides a parameter of the same name.
struct FormulaScope {
  std::span<const Field> columns;
  const Params& params;
  /// Null for the built-in functions alone.
  std::shared_ptr<const formula::FunctionRegistry> functions{};
  /// Whether `Column_` may be used. The caller must then serve `Formula::reaches`.
  bool has_other_rows = false;
};

/// Which rows of a column a formula reads for one of its own.
struct Reach {
  enum Kind : std::uint8_t {
    Own,
    Neighbour, ///< `X_[ii - 1]`: the input has the value `distance` rows away.
    Indexed,   ///< `X_[n]`: the input is left unread, and its source is keyed by position.
    Whole,     ///< `X_`: the input has the whole column as a vector, in every row.
  };

  Kind kind = Own;
  std::int64_t distance = 0;
  bool operator==(const Reach&) const = default;
};

/// Up to `block_rows` rows to evaluate.
struct FormulaInput {
  /// One chunk for each of `Formula::columns`, in that order.
  std::span<const Chunk> columns;
  /// The rows' keys, which also give their number.
  Keys keys;
  /// The rows' positions in their table, as longs. Set only if the formula uses them.
  Chunk positions{};
  Instant now{};
  /// Differs by run seed, table, column and step. Random functions hash it with the row key.
  std::uint64_t random_seed = 0;
  /// Where to read those of `columns` that are left empty. A function may need little of a vector.
  std::span<const ColumnPtr> sources{};
  Version version = Version::Current;
};

/// What a formula's value depends on besides its columns. The operator decides what it allows.
struct FormulaUses {
  bool positions = false; ///< `i` or `ii`
  bool row_keys = false;  ///< `k`
  bool random = false;
  bool impure_function = false;
  bool clock = false;      ///< `now()` or `today()`
  bool other_rows = false; ///< `Column_`
};

/// A parsed and typed expression. Copies share it, and any number of threads may evaluate it.
/// Errors quote the text and point at the place.
class Formula {
public:
  /// "Name = expression", or a bare column name, which stands for itself.
  static Formula column(const std::string& text, const FormulaScope& scope);
  /// A boolean expression, or a match such as "X in 1, 2".
  static Formula filter(const std::string& text, const FormulaScope& scope);

  [[nodiscard]] const std::string& text() const;
  /// The name that it assigns. Empty for a filter.
  [[nodiscard]] const std::string& name() const;
  [[nodiscard]] Type type() const;
  /// The indexes, among the scope's columns, of those that it reads.
  [[nodiscard]] const std::vector<std::size_t>& columns() const;
  /// One for each of `columns`, which repeats a column that it reads in several ways.
  [[nodiscard]] const std::vector<Reach>& reaches() const;
  [[nodiscard]] const FormulaUses& uses() const;
  /// Whether it is one column, unchanged.
  [[nodiscard]] bool is_alias() const;

  /// Throws `ErrorKind::Evaluation` for the first row that fails.
  [[nodiscard]] Chunk evaluate(const FormulaInput& input) const;
  /// Writes a bit for each row, set where a filter is true, and clears the rest of the last word.
  void test(const FormulaInput& input, std::uint64_t* passed) const;

private:
  struct Compiled;
  explicit Formula(std::shared_ptr<const Compiled> compiled) : compiled_(std::move(compiled)) {}

  std::shared_ptr<const Compiled> compiled_;
};

} // namespace tickgraph
