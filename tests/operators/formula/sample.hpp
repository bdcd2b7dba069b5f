#pragma once

#include "operators/formula/formula.hpp"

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

inline constexpr std::size_t sample_rows = 4;

/// Rows of many types, with nulls and extremes, which the examples refer to.
const Rows& sample();
/// `count` rows that repeat those. If `distinct`, no dictionary has a value twice.
Rows repeat_sample(std::size_t count, bool distinct);

} // namespace tickgraph::test
