#include "operators/join/match_lists.hpp"

#include "storage/redirected_column.hpp"

namespace tickgraph {

void MatchLists::follow(const GroupDelta& part, const KeyRows& rows, std::size_t first_change) {
  regions_.resize(std::max(regions_.size(), std::size_t{part.group} + 1));
  Region& region = regions_[part.group];
  const std::size_t size = rows.size();
  if (size > region.capacity || 4 * size < region.capacity) {
    if (region.capacity > 0) {
      unused_[lowest_bit(region.capacity)].push_back(region.start);
    }
    region = allocate(size);
    starts_.set(part.group, size > 0 ? static_cast<std::int64_t>(region.start) : -1);
    first_change = 0;
  }
  for (const RowKey row : part.moved_to) {
    const std::size_t index = rows.rank(row);
    if (index >= first_change) {
      break;
    }
    entries_.set(region.start + index, row);
  }
  std::array<RowKey, 256> buffer; // NOLINT(*-member-init)
  for (std::size_t index = first_change; index < size;) {
    const std::size_t count = std::min(buffer.size(), size - index);
    rows.copy(index, count, buffer.data());
    for (const RowKey row : std::span(buffer).first(count)) {
      entries_.set(region.start + index++, row);
    }
  }
}

MatchLists::Region MatchLists::allocate(std::size_t size) {
  if (size == 0) {
    return {};
  }
  const std::size_t capacity = std::bit_ceil(size);
  Array<std::size_t>& unused = unused_[lowest_bit(capacity)];
  if (unused.empty()) {
    return {std::exchange(end_, end_ + capacity), capacity};
  }
  const std::size_t start = unused.back();
  unused.pop_back();
  return {start, capacity};
}

void MatchLists::flush(const Step& step, std::size_t id_bound) {
  starts_.grow(id_bound);
  starts_.flush(step);
  entries_.flush(step);
}

bool MatchLists::needs_end_cycle() const {
  return starts_.column()->needs_end_cycle() || entries_.column()->needs_end_cycle();
}

void MatchLists::end_cycle() {
  starts_.column()->end_cycle({});
  entries_.column()->end_cycle({});
}

Chunk PairRows::read(Keys keys, Version version) const {
  const int bits = version == Version::Current ? bits_->current : bits_->previous;
  Chunk rows(Type::Long, keys.size());
  const auto cells = rows.mutable_cells<RowKey>();
  for (std::size_t index = 0; index < cells.size(); ++index) {
    cells[index] = keys[index] >> bits;
  }
  if (!starts_) {
    return rows;
  }
  const Chunk starts = starts_->read(rows.cells<RowKey>(), version);
  const auto start_cells = starts.cells<std::uint64_t>();
  const std::uint64_t mask = low_bits(static_cast<std::size_t>(bits));
  for (std::size_t index = 0; index < cells.size(); ++index) {
    cells[index] =
        static_cast<RowKey>(start_cells[index] + (static_cast<std::uint64_t>(keys[index]) & mask));
  }
  rows.add_nulls_of(starts);
  return read_rows(*entries_, rows, version);
}

ColumnPtr PairRows::freeze(Freezer& freezer) const {
  auto bits = std::make_shared<const Bits>(Bits{bits_->current, bits_->current});
  return starts_ ? std::make_shared<PairRows>(std::move(bits), freezer(starts_), freezer(entries_))
                 : std::make_shared<PairRows>(std::move(bits));
}

} // namespace tickgraph
