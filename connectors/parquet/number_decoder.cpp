#include "connectors/arrow_bridge.hpp"
#include "connectors/parquet/decoders.hpp"
#include "connectors/parquet/levels.hpp"
#include "connectors/parquet/metadata.hpp"

#include <arrow/type.h>
#include <parquet/column_reader.h>
#include <parquet/file_reader.h>

namespace tickgraph {
namespace {

/// Decodes straight into blocks.
template <class Stored> class NumberDecoder final : public ColumnDecoder {
public:
  explicit NumberDecoder(const ColumnChunk& chunk)
      : converter_(reader_for(*chunk.column.field)), file_(chunk.file.open()),
        reader_(std::static_pointer_cast<parquet::TypedColumnReader<Stored>>(
            file_->RowGroup(chunk.group)->Column(chunk.column.leaves[0]))) {}

  Rows read(std::span<const std::size_t> sizes) override {
    Rows rows;
    rows.blocks.reserve(sizes.size());
    for (const std::size_t size : sizes) {
      Chunk block(sizeof(Cell) == 4 ? Type::Int : Type::Long, size);
      levels_.fill<Bits>(
          block, [] { return true; },
          [&](std::int64_t most_rows, std::int16_t* levels, Bits* cells, std::int64_t* values) {
            return reader_->ReadBatch(most_rows, levels, nullptr, reinterpret_cast<Cell*>(cells),
                                      values);
          });
      rows.blocks.push_back(converter_.keeps_cells ? block.reinterpret(converter_.type)
                                                   : convert(block));
      row_ += size;
    }
    return rows;
  }

private:
  using Cell = typename Stored::c_type;
  using Bits = std::conditional_t<sizeof(Cell) == 4, std::uint32_t, std::uint64_t>;

  [[nodiscard]] Chunk convert(const Chunk& stored) const try {
    // The zeros under the nulls suit every type.
    std::array<const void*, 2> buffers = {nullptr, stored.cells<Bits>().data()};
    ArrowArray array{};
    array.buffers = buffers.data();
    Chunk block = converter_.open(array)(0, stored.size());
    block.add_nulls_of(stored);
    return block;
  } catch (const BadArrowValue& bad) {
    throw BadArrowValue{row_ + bad.index, bad.what()};
  }

  ArrowReader converter_;
  std::unique_ptr<parquet::ParquetFileReader> file_;
  std::shared_ptr<parquet::TypedColumnReader<Stored>> reader_;
  Levels levels_;
  std::size_t row_ = 0;
};

} // namespace

std::unique_ptr<ColumnDecoder> open_number_decoder(const ColumnChunk& chunk) {
  if (!chunk.column.is_flat || stored_type(chunk) != chunk.column.field->type()) {
    return nullptr;
  }
  switch (chunk.leaf().physical_type()) {
  case parquet::Type::INT32:
    return std::make_unique<NumberDecoder<parquet::Int32Type>>(chunk);
  case parquet::Type::INT64:
    return std::make_unique<NumberDecoder<parquet::Int64Type>>(chunk);
  case parquet::Type::FLOAT:
    return std::make_unique<NumberDecoder<parquet::FloatType>>(chunk);
  case parquet::Type::DOUBLE:
    return std::make_unique<NumberDecoder<parquet::DoubleType>>(chunk);
  default:
    return nullptr;
  }
}

} // namespace tickgraph
