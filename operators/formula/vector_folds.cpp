#include "operators/formula/vector_folds.hpp"

#include "storage/widen.hpp"

namespace tickgraph::formula {
namespace {

constexpr std::size_t fewest_remembered_elements = 16;

} // namespace

std::vector<Vectors::Range> whole_vectors(const KernelInput& input,
                                          std::span<const Vectors> vectors) {
  Chunk present(Type::Bool, input.count);
  for (const Operand& operand : input.operands) {
    inherit_nulls(present, *operand.values);
  }
  std::vector<Vectors::Range> ranges;
  ranges.reserve(input.count);
  const Mask wanted = input.wanted(present);
  for_each_set_bit(wanted.data(), input.count, [&](std::size_t row) {
    ranges.push_back({row, 0, vectors[0].size(row)});
    if (vectors.back().size(row) != ranges.back().count) {
      input.fail(row, fmt::format("the vectors have {} and {} elements", ranges.back().count,
                                  vectors.back().size(row)));
    }
  });
  return ranges;
}

void for_each_piece(std::span<const Vectors> vectors, std::span<const Vectors::Range> ranges,
                    Type wide, const std::function<void(const Piece&)>& visit) {
  std::vector<Vectors::Range> batch;
  std::size_t total = 0;
  std::vector<Chunk> elements(vectors.size());
  const auto flush = [&] {
    for (std::size_t index = 0; index < vectors.size(); ++index) {
      const Chunk read = vectors[index].elements(batch);
      elements[index] = wide == Type::Double ? widen<double>(read)
                        : wide == Type::Long ? widen<std::int64_t>(read)
                                             : read;
      elements[0].add_nulls_of(elements[index]);
    }
    std::size_t first = 0;
    for (const Vectors::Range& range : batch) {
      visit({range.row, elements, first, range.count});
      first += range.count;
    }
    batch.clear();
    total = 0;
  };
  for (Vectors::Range range : ranges) {
    while (range.count > 0) {
      const std::size_t count = std::min(range.count, block_rows - total);
      batch.push_back({range.row, range.first, count});
      range = {range.row, range.first + count, range.count - count};
      total += count;
      if (total == block_rows) {
        flush();
      }
    }
  }
  if (total > 0) {
    flush();
  }
}

std::uint64_t shared_lineage(std::span<const Vectors> vectors, std::size_t row) {
  const Vectors& first = vectors.front();
  const Vectors& last = vectors.back();
  const bool shares =
      first.are_groups() && last.are_groups() && &first.group(row) == &last.group(row);
  return shares && first.size(row) >= fewest_remembered_elements ? first.group(row).lineage : 0;
}

} // namespace tickgraph::formula
