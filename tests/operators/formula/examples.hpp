#pragma once

#include "operators/formula/formula.hpp"

#include <tickgraph/error.hpp>

#include <initializer_list>

namespace tickgraph::test {

/// Columns of equal length, and what a formula needs to run on them.
struct Rows {
  std::vector<Field> fields;
  std::vector<Chunk> chunks;
  Params params;
  RowKey first_key = 100;
  std::uint64_t random_seed = 0;

  void add(std::string name, Chunk chunk);
  void add(std::string name, Type type, const std::vector<Value>& values);

  [[nodiscard]] Formula column(const std::string& text) const;
  [[nodiscard]] Formula filter(const std::string& text) const;
  [[nodiscard]] Chunk evaluate(const Formula& formula) const;
  /// A 1 or a 0 for each row.
  [[nodiscard]] std::string test(const Formula& filter) const;
};

/// Four rows of every type, which the examples refer to.
const Rows& sample();

struct Example {
  std::string formula;
  std::string expected;
};

using Examples = std::initializer_list<Example>;

// These run each example on the sample, and on many repeats of it with plain and with distinct
// dictionaries, so that it takes the vector loops and the paths that work by code.

/// Expects "type: a, b, c, d", or "type: a" if all four rows have one value.
void check_values(Examples examples);
/// Expects a 1 or a 0 for each row.
void check_filters(Examples examples);

/// Expects part of the message.
void check_errors(ErrorKind kind, Examples examples);
void check_filter_errors(ErrorKind kind, Examples examples);

} // namespace tickgraph::test
