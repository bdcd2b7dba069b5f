#pragma once

#include "tests/simulation/network.hpp"

namespace tickgraph::harness {

using Fits = std::function<bool(const Field&)>;

bool is_any(const Field& field);
/// Not a vector, so it can be a key and has an order.
bool is_scalar(const Field& field);
/// Not floating either, so formulas compare it as keys and sorts do.
bool is_discrete(const Field& field);
bool is_indexable(const Field& field);
/// A number that is small enough to add up without overflow.
bool is_addable(const Field& field);
bool is_addable_integer(const Field& field);

/// Throws `Unfit` if there are no choices.
template <class T> T pick_from(Random& random, const std::vector<T>& choices) {
  if (choices.empty()) {
    throw Unfit();
  }
  return random.pick(choices);
}

/// Picks columns and values of one table, and names new columns. Throws `Unfit` if none will do.
class Picker {
public:
  Picker(Random& generator, const Frame& rows, bool ticks)
      : random(generator), frame(rows), is_ticking(ticks), taken_(rows.schema.names()) {}

  [[nodiscard]] Strings all(const Fits& fits) const;
  std::string one(const Fits& fits) { return some(fits, 1, 1)[0]; }
  /// Different columns, in any order.
  Strings some(const Fits& fits, std::size_t least, std::size_t most);
  [[nodiscard]] Type type_of(const std::string& column) const;
  /// That of some row, or null.
  Value value_of(const std::string& column);

  // A name's letters say how large its numbers are, and its digits tell it apart. It is the first
  // that is free, so that equal operations recur and are memoized.

  /// A name for values no larger than those of `column`.
  std::string name_like(const std::string& column);
  /// A name for sums of `column`.
  std::string name_of_sum(const std::string& column);
  /// A name for values of any size.
  std::string name_of_any() { return name_like("Any"); }

  Random& random;
  const Frame& frame;
  bool is_ticking;

private:
  std::vector<std::string> taken_;
};

} // namespace tickgraph::harness
