#include "storage/array_column.hpp"
#include "storage/cells.hpp"

namespace tickgraph {
namespace {

/// The processor's own prefetcher falls behind a scan that skips cells.
constexpr std::size_t prefetch_bytes = 4096;

/// Finding a cell takes so many instructions that the processor would overlap few cache misses, so
/// this asks for a batch of cells before it reads any. Inlined, its loops run out of registers.
template <class T>
[[gnu::noinline]] void gather_scattered(const BlockDirectory& blocks, const RowKey* keys,
                                        std::size_t size, T* to) {
  constexpr std::size_t batch = 256;
  BlockDirectory::Finder find(blocks);
  std::array<const T*, batch> cells; // NOLINT(*-member-init)
  for (std::size_t done = 0; done < size; done += batch) {
    const std::size_t count = std::min(batch, size - done);
    std::transform(keys + done, keys + done + count, cells.begin(), [&find](RowKey key) {
      const T* const cell = find(block_of(key))->cells.data<T>() + offset_of(key);
      __builtin_prefetch(cell);
      return cell;
    });
    std::transform(cells.begin(), cells.begin() + count, to + done,
                   [](const T* cell) { return *cell; });
  }
}

} // namespace

template <class T> void ArrayColumn::gather(Keys keys, Chunk& out) const {
  BlockDirectory::Finder find(blocks_);
  T* const to = out.mutable_cells<T>().data();
  const std::size_t size = keys.size();
  if (packed_blocks_ > 0) {
    for (std::size_t index = 0; index < size; ++index) {
      const Block& block = *find(block_of(keys[index]));
      std::size_t cell = offset_of(keys[index]);
      if (block.packed_offsets) {
        const auto offsets = block.offsets();
        cell = static_cast<std::size_t>(std::ranges::lower_bound(offsets, cell) - offsets.begin());
      }
      to[index] = block.cells.data<T>()[cell];
    }
    return;
  }
  if (keys.is_range()) {
    for (std::size_t done = 0; done < size;) {
      const std::size_t offset = offset_of(keys[done]);
      const std::size_t count = std::min(size - done, block_rows - offset);
      std::copy_n(find(block_of(keys[done]))->cells.data<T>() + offset, count, to + done);
      done += count;
    }
    return;
  }
  const RowKey* const list = keys.list();
  if (keys.is_ascending() && block_of(list[0]) == block_of(list[size - 1])) {
    const T* const from = find(block_of(list[0]))->cells.data<T>();
    std::transform(list, list + size, to, [from](RowKey key) { return from[offset_of(key)]; });
    return;
  }
  const bool few_blocks =
      keys.is_ascending() && block_of(list[size - 1]) - block_of(list[0]) < size / 64;
  if (!few_blocks) {
    gather_scattered(blocks_, list, size, to);
    return;
  }
  for (std::size_t index = 0; index < size;) {
    const T* const from = find(block_of(list[index]))->cells.data<T>();
    const RowKey last_in_block = list[index] | RowKey{block_rows - 1};
    const auto end =
        static_cast<std::size_t>(std::upper_bound(list + index, list + size, last_in_block) - list);
#pragma GCC unroll 4
    for (; index < end; ++index) {
      const T* const cell = from + offset_of(list[index]);
      __builtin_prefetch(reinterpret_cast<const char*>(cell) + prefetch_bytes);
      to[index] = *cell;
    }
  }
}

void ArrayColumn::gather_validity(Keys keys, Chunk& out) const {
  BlockDirectory::Finder find(blocks_);
  for (std::size_t base = 0; base < keys.size(); base += 64) {
    std::uint64_t nulls = 0;
    for (std::size_t bit = 0; bit < std::min<std::size_t>(64, keys.size() - base); ++bit) {
      const RowKey key = keys[base + bit];
      const auto* valid = find(block_of(key))->validity.data<std::uint64_t>();
      nulls |= std::uint64_t{valid != nullptr && !test_bit(valid, offset_of(key))} << bit;
    }
    if (nulls != 0) {
      out.mutable_validity()[base / 64] = ~nulls;
    }
  }
}

template <class T> void ArrayColumn::restore_previous(Keys keys, Chunk& out) const {
  BlockDirectory::Finder find(blocks_);
  T* const to = out.mutable_cells<T>().data();
  for (std::size_t index = 0; index < keys.size(); ++index) {
    const Block& block = *find(block_of(keys[index]));
    const std::size_t offset = offset_of(keys[index]);
    bool valid = true;
    if (const Block* before = block.packed_before.get()) {
      const auto offsets = before->offsets();
      const auto place = std::ranges::lower_bound(offsets, offset);
      if (place == offsets.end() || *place != offset) {
        continue;
      }
      to[index] = before->cells.data<T>()[place - offsets.begin()];
      valid = !before->validity || test_bit(before->validity.data<std::uint64_t>(), offset);
    } else if (block.saved != nullptr && test_bit(block.saved->in_use.data(), offset)) {
      to[index] = static_cast<const T*>(block.previous_cells)[offset];
      valid = !block.previous_had_nulls || test_bit(block.saved->validity.data(), offset);
    } else {
      continue;
    }
    if (valid == out.is_null(index)) {
      assign_bit(out.mutable_validity(), index, valid);
    }
  }
}

/// Gives `out`, whose codes are in the dictionaries of their blocks, one dictionary.
void ArrayColumn::unify_dictionaries(Keys keys, Chunk& out) const {
  BlockDirectory::Finder find(blocks_);
  std::size_t same = 0;
  while (same < keys.size() && find(block_of(keys[same]))->dictionary == out.dictionary()) {
    ++same;
  }
  if (same == keys.size()) {
    return;
  }
  const auto merged = std::make_shared<Dictionary>();
  Chunk unified(type(), keys.size(), merged);
  unified.add_nulls_of(out);
  for (std::size_t index = 0; index < keys.size(); ++index) {
    const Dictionary& dictionary = *find(block_of(keys[index]))->dictionary;
    unified.mutable_cells<std::uint32_t>()[index] =
        merged->append(dictionary[out.cells<std::uint32_t>()[index]]);
  }
  out = std::move(unified);
}

Chunk ArrayColumn::read(Keys keys, Version version) const {
  const Block& first = *blocks_.find(block_of(keys[0]));
  const std::size_t offset = offset_of(keys[0]);
  const bool in_one_block =
      keys.is_range() && offset + keys.size() <= block_rows && !first.packed_offsets;
  if (in_one_block &&
      (version == Version::Current || (first.saved == nullptr && !first.packed_before))) {
    Chunk view(type(), keys.size(), first.cells, offset, offset == 0 ? first.validity : Buffer(),
               first.dictionary);
    if (first.validity && offset > 0) {
      copy_bits(first.validity.data<std::uint64_t>(), offset, view.mutable_validity(), 0,
                keys.size());
    }
    return view;
  }
  Chunk out(type(), keys.size(), first.dictionary);
  if (has_nulls_) {
    gather_validity(keys, out);
  }
  visit_width(type(), [&]<class T>(T) {
    gather<T>(keys, out);
    if (version == Version::Previous && !saving_.empty()) {
      restore_previous<T>(keys, out);
    }
  });
  if (mixed_dictionaries_) {
    unify_dictionaries(keys, out);
  }
  return out;
}

ColumnPtr ArrayColumn::freeze(Freezer& /*freezer*/) const {
  auto frozen = std::make_shared<ArrayColumn>(type(), blocks_.layout(), recyclers_);
  blocks_.for_each([&](std::uint64_t number, const Block& block) {
    frozen->blocks_.add(number, {.cells = block.cells,
                                 .validity = block.validity,
                                 .dictionary = block.dictionary,
                                 .packed_offsets = block.packed_offsets});
  });
  frozen->packed_blocks_ = packed_blocks_;
  frozen->has_nulls_ = has_nulls_;
  frozen->mixed_dictionaries_ = mixed_dictionaries_;
  return frozen;
}

} // namespace tickgraph
