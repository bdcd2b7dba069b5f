#include "storage/stacked_column.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>

namespace tickgraph {
namespace {

std::size_t part_with(std::span<const Stack::Part> parts, RowKey key) {
  std::size_t part = 0;
  for (std::size_t size = parts.size(); size > 1;) {
    const std::size_t half = size / 2;
    part += half * std::size_t{parts[part + half].first <= key};
    size -= half;
  }
  return part;
}

} // namespace

void Stack::rearrange(std::vector<Part> parts) {
  if (!previous_) {
    previous_ = std::move(current_);
  }
  current_ = std::move(parts);
}

StackedColumn::StackedColumn(Type type, std::shared_ptr<const Stack> stack, std::size_t column)
    : ColumnSource(type), stack_(std::move(stack)), column_(column),
      is_computed_(std::ranges::any_of(stack_->parts(), [column](const Stack::Part& part) {
        return part.table->columns[column]->is_computed();
      })) {}

Chunk StackedColumn::read(Keys keys, Version version) const {
  return keys.is_ascending() ? read_ascending(keys, version) : read_scattered(keys, version);
}

Chunk StackedColumn::read_ascending(Keys keys, Version version) const {
  const auto& parts = stack_->parts(version);
  std::vector<Chunk> pieces;
  Array<RowKey> list;
  for (Keys rest = keys;;) {
    const std::size_t part = part_with(parts, rest[0]);
    const RowKey first = parts[part].first;
    const auto indexes = std::views::iota(std::size_t{0}, rest.size());
    const auto count = static_cast<std::size_t>(
        std::ranges::partition_point(indexes,
                                     [&](std::size_t index) {
                                       return part + 1 == parts.size() ||
                                              rest[index] < parts[part + 1].first;
                                     }) -
        indexes.begin());
    Keys inner = Keys::range(rest[0] - first, count);
    if (!rest.is_range()) {
      list.resize(count);
      std::transform(rest.list(), rest.list() + count, list.begin(),
                     [first](RowKey key) { return key - first; });
      inner = Keys::ascending(list);
    }
    Chunk piece = parts[part].table->columns[column_]->read(inner, version);
    if (count == keys.size()) {
      return piece;
    }
    pieces.push_back(std::move(piece));
    if (count == rest.size()) {
      return Chunk::concat(type(), pieces);
    }
    rest = rest.slice(count, rest.size() - count);
  }
}

/// Deals the keys out to their tables, reads each table once, and puts the values back in order.
Chunk StackedColumn::read_scattered(Keys keys, Version version) const {
  const auto& parts = stack_->parts(version);
  // First each key's part, and then its place among the keys that were dealt.
  Array<std::uint32_t> places(keys.size());
  std::transform(keys.list(), keys.list() + keys.size(), places.begin(),
                 [&](RowKey key) { return static_cast<std::uint32_t>(part_with(parts, key)); });
  const auto [lowest, highest] = std::ranges::minmax(places);
  Array<std::uint32_t> next(highest - lowest + 1);
  for (const std::uint32_t part : places) {
    ++next[part - lowest];
  }
  std::exclusive_scan(next.begin(), next.end(), next.begin(), std::uint32_t{0});
  Array<RowKey> dealt(keys.size());
  for (std::size_t index = 0; index < keys.size(); ++index) {
    const std::uint32_t part = places[index];
    places[index] = next[part - lowest]++;
    dealt[places[index]] = keys.list()[index] - parts[part].first;
  }

  std::vector<Chunk> pieces;
  for (std::uint32_t part = lowest, first = 0; part <= highest; first = next[part++ - lowest]) {
    if (const std::size_t count = next[part - lowest] - first; count > 0) {
      pieces.push_back(parts[part].table->columns[column_]->read(
          std::span<const RowKey>(dealt).subspan(first, count), version));
    }
  }
  return pieces.size() == 1 ? pieces[0] : Chunk::concat(type(), pieces).take(places);
}

ColumnPtr StackedColumn::freeze(Freezer& freezer) const {
  std::vector<Stack::Part> parts = stack_->parts();
  for (Stack::Part& part : parts) {
    part.table = std::make_shared<TableData>(
        TableData{{}, {freezer(part.table->columns[column_])}, nullptr});
  }
  return std::make_shared<StackedColumn>(type(), std::make_shared<Stack>(std::move(parts)), 0);
}

std::vector<ColumnPtr> stacked_columns(const Schema& schema,
                                       const std::shared_ptr<const Stack>& stack) {
  std::vector<ColumnPtr> columns;
  columns.reserve(schema.size());
  for (const Field& field : schema) {
    columns.push_back(std::make_shared<StackedColumn>(field.type, stack, columns.size()));
  }
  return columns;
}

void add_moved(RowSetBuilder& builder, const RowSet& rows, std::int64_t distance) {
  if (!rows.empty()) {
    row_tree::Cursor cursor = rows.cursor();
    builder.add_from(cursor, rows.first(), rows.last(), distance);
  }
}

} // namespace tickgraph
