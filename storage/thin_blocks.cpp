#include "storage/thin_blocks.hpp"

#include "storage/block_directory.hpp"

namespace tickgraph {

void list_blocks(const RowSet& rows, std::vector<std::uint64_t>& numbers) {
  for (row_tree::Cursor at = rows.cursor(); at.valid();
       at.seek((numbers.back() + 1) * block_words)) {
    numbers.push_back(at.word() / block_words);
  }
}

std::vector<ThinBlock> thin_blocks(std::span<const std::uint64_t> numbers, const RowSet& rows) {
  std::vector<ThinBlock> thin;
  std::array<std::uint16_t, ThinBlock::most_rows + 64> offsets; // NOLINT(*-member-init)
  row_tree::Cursor at = rows.cursor();
  for (const std::uint64_t number : numbers) {
    std::size_t count = 0;
    for (at.seek(number * block_words);
         count <= ThinBlock::most_rows && at.valid() && at.word() / block_words == number;
         at.seek(at.word() + 1)) {
      const std::uint64_t bits = at.bits();
      for_each_set_bit(&bits, 64, [&](std::size_t bit) {
        offsets[count++] = static_cast<std::uint16_t>(at.word() % block_words * 64 + bit);
      });
    }
    if (count <= ThinBlock::most_rows) {
      thin.push_back({number, count > 0 ? Buffer(count * sizeof(std::uint16_t)) : Buffer()});
      std::copy_n(offsets.begin(), count, thin.back().offsets.data<std::uint16_t>());
    }
  }
  return thin;
}

} // namespace tickgraph
