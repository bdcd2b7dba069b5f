#pragma once

#include "base/bits.hpp"
#include "operators/formula/formula.hpp"
#include "operators/formula/source.hpp"

#include <array>

// A formula is a tree of nodes, each of which computes a whole chunk. A chunk of one row is a
// scalar: it stands for every row, so constants are never broadcast.

namespace tickgraph::formula {

/// A bit for each row of a chunk. Only the words that the rows need are set.
using Mask = std::array<std::uint64_t, block_rows / 64>;

/// The rows that a node is asked for.
struct Frame {
  const FormulaInput& input;
  std::size_t count;
  /// The rows whose values will be used: at least one, and none past `count`. The others may get
  /// any value, and must not fail.
  const std::uint64_t* needed;

  [[nodiscard]] std::size_t words() const { return words_for(count); }
  [[nodiscard]] Frame only(const Mask& rows) const { return {input, count, rows.data()}; }
  /// The first needed row among `rows`, or `count`.
  [[nodiscard]] std::size_t first_of(const std::uint64_t* rows) const;
};

/// What a node throws. `Formula` makes an `Error` of the one with the lowest row.
struct RowFailure : std::runtime_error {
  RowFailure(std::size_t failed, Place at, const std::string& message)
      : std::runtime_error(message), row(failed), place(at) {}

  std::size_t row;
  Place place;
};

/// Sets the first `count` bits, and clears the rest of their last word.
inline void set_first_rows(std::uint64_t* rows, std::size_t count) {
  for (std::size_t word = 0; word < words_for(count); ++word) {
    rows[word] = low_bits(count - word * 64);
  }
}

inline bool is_scalar(const Chunk& values) { return values.size() == 1; }

inline bool is_null_scalar(const Chunk& values) { return is_scalar(values) && values.is_null(0); }

inline std::size_t row_in(const Chunk& values, std::size_t row) {
  return is_scalar(values) ? 0 : row;
}

/// The validity of 64 rows, of a scalar too.
inline std::uint64_t valid_word(const Chunk& values, std::size_t word) {
  if (values.validity() == nullptr) {
    return all_bits;
  }
  return is_scalar(values) ? 0 - (values.validity()[0] & 1) : values.validity()[word];
}

/// Gives a scalar `count` rows.
Chunk broadcast(const Chunk& values, std::size_t count);

/// How much a node gains by running once for each code of a dictionary, not once for each row.
enum class Cost : std::uint8_t { Slight, SlightIfDistinct, High };

/// What pushdown may assume of a node.
enum class Form : std::uint8_t {
  Other,
  Same,     ///< The value of its argument.
  Widening, ///< The same in a wider type: it keeps the order, and never fails.
  Not,
  And,
  Or,
  Order, ///< `<` or `<=`.
  Edges, ///< The same result for all values between two of its constants, as with `==` and `in`.
  Host,  ///< A function of the host's, which must see no value that a guard keeps from it.
};

class Node;
using NodePtr = std::shared_ptr<Node>;
using Nodes = std::vector<NodePtr>;

class Node {
public:
  /// Values of `Traits::column`.
  static constexpr int no_column = -1;
  static constexpr int many_inputs = -2;

  /// What a node and all beneath it come to.
  struct Traits {
    std::size_t depth = 0;
    /// The string column of the input that alone decides the value.
    int column = no_column;
    Cost cost = Cost::Slight;
    /// Whether a null may come from a method on null, and so is no error as a condition.
    bool tolerates_null = false;
  };

  Node(Type of, Place at, Nodes operands = {}, Cost cost = Cost::Slight);
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;
  virtual ~Node() = default;

  /// A scalar or `frame.count` rows: `scratch`, or a chunk that outlives the evaluation.
  virtual const Chunk& evaluate(const Frame& frame, Chunk& scratch) const = 0;
  /// Of a bool: writes the rows that are true. If it returns true, it wrote those that are null.
  virtual bool test(const Frame& frame, std::uint64_t* truths, std::uint64_t* nulls) const;
  /// The value, if it is known before any row is.
  [[nodiscard]] virtual const Value* constant() const { return nullptr; }

  Type type;
  Place place;
  Nodes arguments;
  Traits traits;
  /// Of a string constant: it stands for a `Period`.
  bool is_period = false;
  Form form = Form::Other;
  /// Constants of `Form::Edges` that are not among its arguments.
  std::vector<Value> listed_values;
};

/// A node that works in bits, and makes cells only when they are asked for.
class Predicate : public Node {
public:
  Predicate(Place at, Nodes operands, Cost cost = Cost::Slight)
      : Node(Type::Bool, at, std::move(operands), cost) {}

  const Chunk& evaluate(const Frame& frame, Chunk& scratch) const final;
  bool test(const Frame& frame, std::uint64_t* truths, std::uint64_t* nulls) const override = 0;
};

/// One of `FormulaInput::columns`.
class InputColumn final : public Node {
public:
  InputColumn(Type of, Place at, std::size_t slot) : Node(of, at), slot_(slot) {
    traits.column = of == Type::String ? static_cast<int>(slot) : many_inputs;
  }

  const Chunk& evaluate(const Frame& frame, Chunk& scratch) const override {
    const ColumnSource* source = unread_source(frame.input);
    return source != nullptr ? scratch = source->read(frame.input.keys, frame.input.version)
                             : frame.input.columns[slot_];
  }

  [[nodiscard]] std::size_t slot() const { return slot_; }

  [[nodiscard]] const ColumnSource* unread_source(const FormulaInput& input) const {
    return input.columns[slot_].size() == 0 ? input.sources[slot_].get() : nullptr;
  }

private:
  std::size_t slot_;
};

/// Gives `frame.count` rows, even of a scalar.
Chunk evaluate_rows(const Node& node, const Frame& frame);

} // namespace tickgraph::formula
