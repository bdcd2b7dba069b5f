#include "base/errors.hpp"
#include "storage/interner.hpp"

#include <tickgraph/batch.hpp>

#include <algorithm>

namespace tickgraph {
namespace {

/// Calls `make(first, count)` for each block of `size` rows.
template <class Make> std::vector<Chunk> make_blocks(std::size_t size, Make make) {
  std::vector<Chunk> chunks;
  for (std::size_t first = 0; first < size; first += block_rows) {
    chunks.push_back(make(first, std::min(block_rows, size - first)));
  }
  return chunks;
}

template <class Cell, class Values, class ToCell = std::identity>
Column copy_cells(std::string name, Type type, const Values& values, ToCell to_cell = {}) {
  return {std::move(name), type, make_blocks(values.size(), [&](auto first, auto count) {
            Chunk chunk(type, count);
            const auto from = values.begin() + static_cast<std::ptrdiff_t>(first);
            std::transform(from, from + static_cast<std::ptrdiff_t>(count),
                           chunk.mutable_cells<Cell>().data(), to_cell);
            return chunk;
          })};
}

Column intern_texts(std::string name, std::span<const std::string_view> texts) {
  Interner interner;
  return {std::move(name), Type::String, make_blocks(texts.size(), [&](auto first, auto count) {
            Chunk chunk(Type::String, count, interner.dictionary());
            interner.intern(texts.subspan(first, count),
                            chunk.mutable_cells<std::uint32_t>().data());
            return chunk;
          })};
}

} // namespace

Column::Column(std::string name, Type type, std::vector<Chunk> chunks)
    : name_(std::move(name)), type_(type), chunks_(std::move(chunks)) {
  bool needs_cutting = false;
  for (const Chunk& chunk : chunks_) {
    if (chunk.type() != type) {
      fail(ErrorKind::TypeMismatch, "column '{}' is {} but has a chunk of {}", name_, type.name(),
           chunk.type().name());
    }
    needs_cutting = needs_cutting || chunk.size() == 0 || chunk.size() > block_rows;
    size_ += chunk.size();
  }
  if (needs_cutting) {
    for (const Chunk& chunk : std::exchange(chunks_, {})) {
      for (std::size_t first = 0; first < chunk.size(); first += block_rows) {
        chunks_.push_back(chunk.slice(first, std::min(block_rows, chunk.size() - first)));
      }
    }
  }
}

Column Column::of(std::string name, Type type, const std::vector<Value>& values) {
  return {std::move(name), type, make_blocks(values.size(), [&](auto first, auto count) {
            return Chunk::of(type, std::span(values).subspan(first, count));
          })};
}

Column::Column(std::string name, const std::vector<bool>& values)
    : Column(copy_cells<std::int8_t>(std::move(name), Type::Bool, values)) {}

Column::Column(std::string name, std::span<const std::int8_t> values)
    : Column(copy_cells<std::int8_t>(std::move(name), Type::Byte, values)) {}

Column::Column(std::string name, std::span<const std::int16_t> values)
    : Column(copy_cells<std::int16_t>(std::move(name), Type::Short, values)) {}

Column::Column(std::string name, std::span<const std::int32_t> values)
    : Column(copy_cells<std::int32_t>(std::move(name), Type::Int, values)) {}

Column::Column(std::string name, std::span<const std::int64_t> values)
    : Column(copy_cells<std::int64_t>(std::move(name), Type::Long, values)) {}

Column::Column(std::string name, std::span<const float> values)
    : Column(copy_cells<float>(std::move(name), Type::Float, values)) {}

Column::Column(std::string name, std::span<const double> values)
    : Column(copy_cells<double>(std::move(name), Type::Double, values)) {}

Column::Column(std::string name, std::span<const Instant> values)
    : Column(copy_cells<std::int64_t>(std::move(name), Type::Instant, values, [](Instant instant) {
        return instant.time_since_epoch().count();
      })) {}

Column::Column(std::string name, std::span<const std::string> values)
    : Column(std::move(name), std::vector<std::string_view>(values.begin(), values.end())) {}

Column::Column(std::string name, std::span<const std::string_view> values)
    : Column(intern_texts(std::move(name), values)) {}

std::vector<Value> Column::values() const {
  std::vector<Value> values;
  values.reserve(size_);
  for (const Chunk& chunk : chunks_) {
    for (std::size_t row = 0; row < chunk.size(); ++row) {
      values.push_back(chunk.value(row));
    }
  }
  return values;
}

Column Column::slice(std::size_t first, std::size_t count) const {
  Column part(name_, type_, {});
  for (auto chunk = chunks_.begin(); chunk != chunks_.end() && part.size_ < count; ++chunk) {
    if (first < chunk->size()) {
      part.chunks_.push_back(
          chunk->slice(first, std::min(count - part.size_, chunk->size() - first)));
      part.size_ += part.chunks_.back().size();
    }
    first -= std::min(first, chunk->size());
  }
  return part;
}

Batch::Batch(std::vector<Column> given)
    : columns_(std::make_shared<std::vector<Column>>(std::move(given))) {
  for (const Column& column : columns()) {
    if (column.size() != size()) {
      fail(ErrorKind::InvalidArgument, "column '{}' has {} rows but '{}' has {}", column.name(),
           column.size(), columns()[0].name(), size());
    }
  }
}

Batch::Batch(const Schema& schema, const std::vector<Row>& rows) {
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (rows[row].size() != schema.size()) {
      fail(ErrorKind::InvalidArgument, "row {} has {} values for {} columns", row + 1,
           rows[row].size(), schema.size());
    }
  }
  std::vector<Value> values(rows.size());
  std::vector<Column> made;
  made.reserve(schema.size());
  for (const Field& field : schema) {
    for (std::size_t row = 0; row < rows.size(); ++row) {
      try {
        values[row] = rows[row][made.size()].to(field.type);
      } catch (const Error& error) {
        throw with_context(fmt::format("row {}, column '{}'", row + 1, field.name), error);
      }
    }
    made.push_back(Column::of(field.name, field.type, values));
  }
  *this = Batch(std::move(made));
}

const std::vector<Column>& Batch::columns() const {
  static const std::vector<Column> none;
  return columns_ ? *columns_ : none;
}

Schema Batch::schema() const {
  std::vector<Field> fields;
  fields.reserve(columns().size());
  for (const Column& column : columns()) {
    fields.push_back({column.name(), column.type()});
  }
  return fields;
}

const Column& Batch::column(std::string_view name) const {
  const auto found = std::ranges::find(columns(), name, &Column::name);
  return found != columns().end() ? *found : columns()[schema().index_of(name)];
}

std::vector<Row> Batch::rows() const {
  std::vector<Row> rows(size());
  for (const Column& column : columns()) {
    auto row = rows.begin();
    for (Value& value : column.values()) {
      (row++)->push_back(std::move(value));
    }
  }
  return rows;
}

Batch Batch::slice(std::size_t first, std::size_t count) const {
  std::vector<Column> parts;
  parts.reserve(columns().size());
  for (const Column& column : columns()) {
    parts.push_back(column.slice(first, count));
  }
  return Batch(std::move(parts));
}

} // namespace tickgraph
