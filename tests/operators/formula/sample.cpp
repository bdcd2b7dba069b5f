#include "tests/operators/formula/sample.hpp"

#include "base/bits.hpp"
#include "storage/interner.hpp"

#include <cmath>
#include <limits>

namespace tickgraph::test {
namespace {

using namespace std::chrono_literals;

/// Holds what a `FormulaInput` points to.
struct Input {
  Input(const Rows& rows, const Formula& formula) {
    const std::size_t count = rows.chunks[0].size();
    for (const std::size_t index : formula.columns()) {
      columns.push_back(rows.chunks[index]);
    }
    input = {columns, Keys::range(rows.first_key, count), Chunk(Type::Long, count),
             parse_instant("2024-06-01T02:00Z"), rows.random_seed};
    for (std::size_t row = 0; row < count; ++row) {
      input.positions.mutable_cells<std::size_t>()[row] = row % sample_rows;
    }
  }

  std::vector<Chunk> columns;
  FormulaInput input;
};

Rows make_sample() {
  const auto instant = parse_instant;
  Rows rows;
  rows.add("I", Type::Int, {7, -7, 0, nullptr});
  rows.add("J", Type::Int, {2, nullptr, 0, nullptr});
  rows.add("Big", Type::Int, {1, 2147483647, std::numeric_limits<int>::min(), 0});
  rows.add("L", Type::Long, {9007199254740993, -1, std::numeric_limits<long>::min(), nullptr});
  rows.add("Y", Type::Byte, {100, -128, 0, nullptr});
  rows.add("H", Type::Short, {300, -2, 0, nullptr});
  rows.add("F", Type::Float, {0.1F, -1.5F, std::nanf(""), nullptr});
  rows.add("D", Type::Double, {2.5, -0.0, std::nan(""), nullptr});
  rows.add("E", Type::Double, {9007199254740992.0, nullptr, nullptr, std::nan("")});
  rows.add("B", Type::Bool, {true, false, true, nullptr});
  rows.add("C", Type::Char, {'a', U'é', 'Z', nullptr});
  rows.add("S", Type::String, {"Apple", "né😀e", "", nullptr});
  rows.add("R", Type::String, {"Apple", "a,b,,c,,", nullptr, nullptr});
  rows.add("Zone", Type::String, {"ET", "JP", "+05:30", nullptr});
  rows.add("Raw", Type::Bytes, {Value::bytes("\xff"), "a", "", nullptr});
  // The first is on the day that New York's clocks went forward.
  rows.add("T", Type::Instant,
           {instant("2024-03-10T16:30:45.123456789Z"), instant("2024-01-01T02:00Z"),
            instant("1969-12-31T23:59:59.5Z"), nullptr});
  rows.add("Day", Type::Date,
           {parse_date("2024-01-31"), parse_date("2023-12-31"), parse_date("1969-12-28"), nullptr});
  rows.add("Span", Type::Duration, {90s, -1ms, 0s, nullptr});
  rows.add("V", Type::vector_of(Type::Int),
           {Value::vector(Type::Int, {1, nullptr, 3}), Value::vector(Type::Int, {5}),
            Value::vector(Type::Int, {}), nullptr});
  rows.params = {{"limit", 6.5},
                 {"tenth", 0.1},
                 {"name", "Apple"},
                 {"code", "I > 0"},
                 {"from", "2024-01-01T02:00Z"},
                 {"nothing", nullptr},
                 {"I", "hidden by the column"},
                 {"names", Value::vector(Type::String, {"Apple", nullptr})},
                 {"none", Value::vector(Type::Int, {})},
                 {"primes", Value::vector(Type::Long, {2, 3, 5, 7, 11, 13, 17, 19})}};
  return rows;
}

} // namespace

void Rows::add(std::string name, Chunk chunk) {
  fields.push_back({std::move(name), chunk.type()});
  chunks.push_back(std::move(chunk));
}

void Rows::add(std::string name, Type type, const std::vector<Value>& values) {
  add(std::move(name), Chunk::of(type, values));
}

Formula Rows::column(const std::string& text) const {
  return Formula::column(text, {fields, params});
}

Formula Rows::filter(const std::string& text) const {
  return Formula::filter(text, {fields, params});
}

Chunk Rows::evaluate(const Formula& formula) const {
  return formula.evaluate(Input(*this, formula).input);
}

std::string Rows::test(const Formula& filter) const {
  const std::size_t count = chunks[0].size();
  std::vector<std::uint64_t> passed(words_for(count), all_bits);
  filter.test(Input(*this, filter).input, passed.data());
  std::string digits(count, '0');
  // A bit past the last row would throw here.
  for_each_set_bit(passed.data(), passed.size() * 64,
                   [&](std::size_t row) { digits.at(row) = '1'; });
  return digits;
}

const Rows& sample() {
  static const Rows rows = make_sample();
  return rows;
}

Rows repeat_sample(std::size_t count, bool distinct) {
  std::vector<std::uint32_t> order(count);
  for (std::size_t row = 0; row < count; ++row) {
    order[row] = static_cast<std::uint32_t>(row % sample_rows);
  }
  Rows rows = sample();
  for (Chunk& chunk : rows.chunks) {
    chunk = (distinct && chunk.type().is_coded() ? Interner().recode(chunk) : chunk).take(order);
  }
  return rows;
}

} // namespace tickgraph::test
