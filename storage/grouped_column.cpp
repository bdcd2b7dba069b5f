#include "storage/grouped_column.hpp"

#include "storage/packed_vector.hpp"
#include "storage/vectors.hpp"

namespace tickgraph {

void GroupRows::reserve(std::size_t bound) {
  replaced_at_.resize(std::max(bound, replaced_at_.size()));
  while (pages_.size() * page_groups < bound) {
    pages_.push_back(std::allocate_shared<Page>(HeapAllocator<Page>(), Page{freezes_}));
  }
}

void GroupRows::replace(Id id, Group group, Difference difference) {
  std::shared_ptr<Page>& page = pages_[id / page_groups];
  if (page->freezes != freezes_) {
    page = std::allocate_shared<Page>(HeapAllocator<Page>(), *page);
    page->freezes = freezes_;
  }
  replaced_.push_back(
      {id, std::exchange(page->groups[id % page_groups], std::move(group)), std::move(difference)});
  replaced_at_[id] = static_cast<std::uint32_t>(replaced_.size());
}

void GroupRows::end_cycle() {
  for (const Replaced& replaced : replaced_) {
    replaced_at_[replaced.id] = 0;
  }
  // A first load must not leave its memory behind.
  if (replaced_.capacity() > 4 * replaced_.size() + block_rows) {
    replaced_ = Array<Replaced>();
  }
  replaced_.clear();
}

std::shared_ptr<const GroupRows> GroupRows::frozen() const {
  ++freezes_;
  auto copy = std::make_shared<GroupRows>();
  copy->pages_ = pages_;
  return copy;
}

Chunk GroupedColumn::read(Keys keys, Version version) const {
  const Vectors vectors(*this, keys, version);
  const auto dictionary = std::make_shared<Dictionary>();
  Chunk packed(type(), keys.size(), dictionary);
  std::vector<Vectors::Range> ranges;
  std::string bytes;
  for (std::size_t row = 0; row < keys.size();) {
    // Small groups share a read.
    ranges.clear();
    for (std::size_t total = 0; row < keys.size() && total < block_rows; ++row) {
      ranges.push_back({row, 0, vectors.size(row)});
      total += vectors.size(row);
    }
    const Chunk elements = vectors.elements(ranges);
    std::size_t first = 0;
    for (const Vectors::Range& range : ranges) {
      packed.mutable_cells<std::uint32_t>()[range.row] =
          dictionary->append(pack_vector(elements, first, range.count, bytes));
      first += range.count;
    }
  }
  return packed;
}

} // namespace tickgraph
