#include "connectors/parquet/decoders.hpp"

#include "connectors/parquet/reading.hpp"

#include <parquet/schema.h>

namespace tickgraph {
namespace {

std::unique_ptr<ColumnDecoder> quickest_decoder(const ColumnChunk& chunk, SharedStrings& strings) {
  const FileColumn& column = chunk.column;
  if (chunk.leaf().physical_type() == parquet::Type::BYTE_ARRAY && column.is_flat &&
      column.type.is_coded()) {
    return open_text_decoder(chunk, strings);
  }
  auto numbers = open_number_decoder(chunk);
  return numbers ? std::move(numbers) : open_array_decoder(chunk);
}

class CheckedDecoder final : public ColumnDecoder {
public:
  CheckedDecoder(const ColumnChunk& chunk, const std::string& name, std::size_t first_row,
                 SharedStrings& strings)
      : file_(chunk.file), name_(name), first_row_(first_row),
        decoder_(
            reading(file_, name, first_row, [&] { return quickest_decoder(chunk, strings); })) {}

  Rows read(std::span<const std::size_t> sizes) override {
    return reading(file_, name_, first_row_, [&] { return decoder_->read(sizes); });
  }

private:
  const ParquetFile& file_;
  const std::string& name_;
  std::size_t first_row_;
  std::unique_ptr<ColumnDecoder> decoder_;
};

class ConstantDecoder final : public ColumnDecoder {
public:
  ConstantDecoder(const Value& value, SharedStrings& strings) {
    const Chunk one = Chunk::repeat(value, 1);
    const std::vector<std::uint32_t> rows(block_rows);
    Chunk coded = one;
    if (one.type().is_coded()) {
      coded = strings.intern(one.type(), 1, 0, [&](std::size_t) { return one.text(0); });
      coded.add_nulls_of(one);
    }
    block_ = coded.take(rows);
  }

  Rows read(std::span<const std::size_t> sizes) override {
    Rows rows;
    for (const std::size_t size : sizes) {
      rows.blocks.push_back(block_.slice(0, size));
    }
    return rows;
  }

private:
  Chunk block_;
};

/// Gives lists of nulls the type that the column has in other files.
class RetypingDecoder final : public ColumnDecoder {
public:
  RetypingDecoder(std::unique_ptr<ColumnDecoder> lists, Type type)
      : lists_(std::move(lists)), type_(type) {}

  Rows read(std::span<const std::size_t> sizes) override {
    Rows rows = lists_->read(sizes);
    for (Chunk& block : rows.blocks) {
      std::vector<Value> values(block.size());
      for (std::size_t row = 0; row < values.size(); ++row) {
        values[row] = block.value(row).to(type_);
      }
      block = Chunk::of(type_, values);
    }
    return rows;
  }

private:
  std::unique_ptr<ColumnDecoder> lists_;
  Type type_;
};

} // namespace

std::unique_ptr<ColumnDecoder> open_decoder(const ColumnChunk& chunk, const Field& field,
                                            std::size_t first_row, SharedStrings& strings) {
  auto decoder = std::make_unique<CheckedDecoder>(chunk, field.name, first_row, strings);
  if (field.type != chunk.column.type) {
    return std::make_unique<RetypingDecoder>(std::move(decoder), field.type);
  }
  return decoder;
}

std::unique_ptr<ColumnDecoder> constant_decoder(const Value& value, SharedStrings& strings) {
  return std::make_unique<ConstantDecoder>(value, strings);
}

} // namespace tickgraph
