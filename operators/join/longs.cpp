#include "operators/join/longs.hpp"

#include "storage/segments.hpp"

namespace tickgraph {

void Longs::grow(std::size_t size) {
  if (size > size_) {
    const Keys fresh = Keys::range(static_cast<RowKey>(size_), size - size_);
    for_each_part(fresh, [&](Keys part, std::size_t /*offset*/) {
      column_->write(part, Chunk::repeat(Value::null(Type::Long), part.size()), Cells::Unused);
    });
    size_ = size;
  }
}

void Longs::flush(const Step& step) {
  const Array<RowKey> cells = std::exchange(cells_, {});
  const Array<std::int64_t> values = std::exchange(values_, {});
  for_each_part(Keys(cells), [&](Keys part, std::size_t offset) {
    Chunk chunk(Type::Long, part.size());
    std::copy_n(values.data() + offset, part.size(), chunk.mutable_cells<std::int64_t>().data());
    null_negatives(chunk);
    column_->write(part, chunk, step.is_first_load ? Cells::Unused : Cells::MaybeUsed);
  });
}

void null_negatives(Chunk& longs) {
  const auto cells = longs.cells<std::uint64_t>();
  std::uint64_t any = 0;
  for (const std::uint64_t cell : cells) {
    any |= cell;
  }
  for (std::size_t base = 0; any >> 63 != 0 && base < cells.size(); base += 64) {
    std::uint64_t nulls = 0;
    for (std::size_t bit = std::min<std::size_t>(64, cells.size() - base); bit-- > 0;) {
      nulls = 2 * nulls + (cells[base + bit] >> 63);
    }
    longs.mutable_validity()[base / 64] &= ~nulls;
  }
}

} // namespace tickgraph
