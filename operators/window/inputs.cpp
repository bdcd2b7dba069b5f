#include "operators/window/inputs.hpp"

#include "storage/cells.hpp"

#include <algorithm>
#include <numeric>

namespace tickgraph::window {
namespace {

Type bits_of(Type floating) { return floating == Type::Double ? Type::Long : Type::Int; }

template <class From, class To> Chunk cast(const Chunk& values, Type type) {
  Chunk result(type, values.size());
  result.add_nulls_of(values);
  std::ranges::transform(values.cells<From>(), result.mutable_cells<To>().begin(),
                         [](From cell) { return static_cast<To>(cell); });
  return result;
}

Chunk widened(Chunk values, Type wide) {
  if (wide == Type::Long && values.type().is_floating()) {
    values = values.reinterpret(bits_of(values.type()));
  }
  if (values.type() == wide || (wide == Type::Long && values.type().width() == wide.width())) {
    return values.reinterpret(wide);
  }
  return visit_cell(values.type(), [&]<class T>(T) {
    return wide == Type::Long ? cast<T, std::int64_t>(values, wide) : cast<T, double>(values, wide);
  });
}

Chunk zeros(std::size_t count) { return Chunk::repeat(Value(std::int64_t{0}), count); }

} // namespace

Input Input::values(const TableData& table, std::size_t column, Type wide) {
  Input input;
  input.type_ = wide;
  input.columns_ = {column};
  input.source_ = table.columns[column];
  return input;
}

Input Input::presence(const TableData& table, std::size_t column) {
  Input input = values(table, column, Type::Long);
  input.is_presence_ = true;
  return input;
}

Input Input::passing(std::vector<BoundFormula> filters) {
  Input input;
  for (const BoundFormula& filter : filters) {
    std::ranges::copy(filter.formula().columns(), std::back_inserter(input.columns_));
  }
  input.filters_ = std::move(filters);
  return input;
}

bool Input::is_same_as(const Input& other) const {
  return source_ && source_ == other.source_ && columns_ == other.columns_ &&
         type_ == other.type_ && is_presence_ == other.is_presence_;
}

Chunk Input::read(Keys keys) const {
  if (!source_) {
    return test(keys);
  }
  Chunk values = source_->read(keys, Version::Current);
  if (!is_presence_) {
    return widened(std::move(values), type_);
  }
  Chunk presence = zeros(keys.size());
  presence.add_nulls_of(values);
  return presence;
}

/// Each filter sees only the rows that passed those before it, so one can guard the next.
Chunk Input::test(Keys keys) const {
  Chunk passed = zeros(keys.size());
  Array<std::uint32_t> rows(keys.size());
  std::iota(rows.begin(), rows.end(), 0);
  Array<RowKey> left(filters_.size() > 1 ? keys.size() : 0);
  Keys tested = keys;
  for (const BoundFormula& filter : filters_) {
    const Chunk verdicts = filter.evaluate(tested, Version::Current, {});
    std::uint64_t* const valid = passed.mutable_validity();
    std::size_t kept = 0;
    for (std::size_t index = 0; index < tested.size(); ++index) {
      const bool passes = !verdicts.is_null(index) && verdicts.cells<std::int8_t>()[index] != 0;
      assign_bit(valid, rows[index], passes);
      rows[kept] = rows[index];
      kept += passes ? 1 : 0;
    }
    if (kept == 0 || &filter == &filters_.back()) {
      break;
    }
    std::ranges::transform(std::span(rows).first(kept), left.begin(),
                           [&](std::uint32_t row) { return keys[row]; });
    tested = std::span<const RowKey>(left).first(kept);
  }
  return passed;
}

Chunk narrowed(const Chunk& wide, Type type) {
  if (wide.type().width() == type.width()) {
    return wide.reinterpret(type);
  }
  if (wide.type() == Type::Double) {
    return cast<double, float>(wide, type);
  }
  return visit_width(type, [&]<class T>(T) { return cast<std::int64_t, T>(wide, type); });
}

} // namespace tickgraph::window
