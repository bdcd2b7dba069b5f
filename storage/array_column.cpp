#include "storage/array_column.hpp"

#include "storage/cells.hpp"

#include <boost/container/static_vector.hpp>

#include <cstring>

namespace tickgraph {
namespace {

Element element_of(Type type) {
  if (type.is_coded()) {
    return Element::Object;
  }
  switch (type.scalar()) {
  case Type::Bool:
    return Element::Boolean;
  case Type::Byte:
    return Element::Byte;
  case Type::Char:
    return Element::Char;
  case Type::Short:
    return Element::Short;
  case Type::Float:
    return Element::Float;
  case Type::Double:
    return Element::Double;
  default:
    return type.width() == 4 ? Element::Int : Element::Long;
  }
}

Buffer blank_cells(Type type) {
  Buffer cells(block_rows * type.width());
  if (type.is_coded()) {
    // Recoding reads every cell, written or not.
    std::fill_n(cells.data<std::uint32_t>(), block_rows, 0);
  }
  return cells;
}

void unshare(Buffer& buffer) {
  if (buffer.is_shared()) {
    Buffer own(buffer.size());
    std::memcpy(own.data(), buffer.data(), buffer.size());
    buffer = std::move(own);
  }
}

template <class Items> Buffer buffer_of(const Items& items) {
  Buffer buffer(items.size() * sizeof(items[0]));
  std::memcpy(buffer.data(), items.data(), buffer.size());
  return buffer;
}

template <class T> void save_cell(Block& block, std::size_t offset) {
  if (!test_bit(block.saved->in_use.data(), offset)) {
    set_bit(block.saved->in_use.data(), offset);
    static_cast<T*>(block.previous_cells)[offset] = block.cells.data<T>()[offset];
  }
}

} // namespace

ArrayColumn::ArrayColumn(Type type, Layout layout, std::shared_ptr<const Recyclers> recyclers,
                         NewBlocks new_blocks)
    : ColumnSource(type), recyclers_(std::move(recyclers)),
      pools_(layout == Layout::Dense ? recyclers_->dense() : recyclers_->sparse()),
      blocks_(layout, element_of(type), *recyclers_),
      writes_packed_(new_blocks == NewBlocks::Packed) {}

ArrayColumn::~ArrayColumn() { return_saved(); }

void ArrayColumn::write(Keys keys, const Chunk& values, Cells cells) {
  assert(keys.size() == values.size() && values.type() == type());
  if (keys.size() == 0) {
    return;
  }
  rows_written_ += keys.size();
  lost_values_ = lost_values_ || cells == Cells::MaybeUsed;
  if (dictionary_.keeps_foreign_blocks() && adopt_block(keys, values)) {
    mixed_dictionaries_ = true;
    return;
  }
  const Chunk encoded = type().is_coded() ? encode(values) : Chunk();
  const Chunk& stored = type().is_coded() ? encoded : values;
  if (adopt_block(keys, stored)) {
    return;
  }
  visit_width(type(), [&]<class T>(T) {
    const auto write_whole = [&](Keys part, const Chunk& part_values) {
      if (part.is_range()) {
        write_range<T>(part[0], part_values, cells);
      } else {
        scatter<T>(part, part_values, cells);
      }
    };
    if (!writes_packed_) {
      write_whole(keys, stored);
      return;
    }
    for (std::size_t first = 0, end = 0; first < keys.size(); first = end) {
      while (end < keys.size() && block_of(keys[end]) == block_of(keys[first])) {
        ++end;
      }
      const Keys part = keys.slice(first, end - first);
      const Chunk part_values = stored.slice(first, part.size());
      if (!write_packed<T>(part, part_values, cells)) {
        write_whole(part, part_values);
      }
    }
  });
}

/// For keys of one block. Returns false, and writes nothing, unless the block can stay packed.
template <class T> bool ArrayColumn::write_packed(Keys keys, const Chunk& values, Cells cells) {
  const std::uint64_t number = block_of(keys[0]);
  Block* block = blocks_.find(number);
  if ((block != nullptr && !block->packed_offsets) ||
      keys.size() + (block != nullptr ? block->offsets().size() : 0) > ThinBlock::most_rows) {
    return false;
  }
  boost::container::static_vector<std::uint16_t, ThinBlock::most_rows> offsets;
  boost::container::static_vector<T, ThinBlock::most_rows> packed;
  if (block != nullptr) {
    if (block->dictionary != dictionary_.current()) {
      recode(*block);
    }
    offsets.assign(block->offsets().begin(), block->offsets().end());
    packed.assign(block->cells.data<T>(), block->cells.data<T>() + offsets.size());
  }
  for (std::size_t index = 0; index < keys.size(); ++index) {
    const auto offset = static_cast<std::uint16_t>(offset_of(keys[index]));
    const auto place = std::ranges::lower_bound(offsets, offset);
    auto cell = packed.begin() + (place - offsets.begin());
    if (place == offsets.end() || *place != offset) {
      offsets.insert(place, offset);
      cell = packed.insert(cell, T{});
    }
    *cell = values.cells<T>()[index];
  }

  Buffer new_cells = buffer_of(packed);
  Buffer new_offsets = block != nullptr && offsets.size() == block->offsets().size()
                           ? block->packed_offsets
                           : buffer_of(offsets);
  if (block == nullptr) {
    block = &blocks_.add(number, {.cells = {}, .dictionary = dictionary_.current()});
    new_blocks_.push_back(number);
    ++packed_blocks_;
  } else if (cells == Cells::MaybeUsed && !block->packed_before) {
    saving_.push_back(block);
    block->packed_before = std::make_unique<Block>(Block{.cells = block->cells,
                                                         .validity = block->validity,
                                                         .dictionary = block->dictionary,
                                                         .packed_offsets = block->packed_offsets});
  }
  block->cells = std::move(new_cells);
  block->packed_offsets = std::move(new_offsets);
  if (std::uint64_t* valid = writable_validity(*block, values.validity() != nullptr)) {
    for (std::size_t index = 0; index < keys.size(); ++index) {
      assign_bit(valid, offset_of(keys[index]), !values.is_null(index));
    }
  }
  return true;
}

bool ArrayColumn::adopt_block(Keys keys, const Chunk& values) {
  if (keys.size() != block_rows || !keys.is_range() || offset_of(keys[0]) != 0 ||
      values.whole_buffer() == nullptr || blocks_.find(block_of(keys[0])) != nullptr) {
    return false;
  }
  heap::adopt(values.whole_buffer()->data());
  Block& block = blocks_.add(block_of(keys[0]),
                             {.cells = *values.whole_buffer(), .dictionary = values.dictionary()});
  if (values.validity() != nullptr) {
    std::copy_n(values.validity(), block_words, writable_validity(block, true));
  }
  return true;
}

template <class T> void ArrayColumn::write_range(RowKey first, const Chunk& values, Cells cells) {
  for (std::size_t done = 0; done < values.size();) {
    const RowKey key = first + static_cast<RowKey>(done);
    const std::size_t offset = offset_of(key);
    const std::size_t count = std::min(values.size() - done, block_rows - offset);
    Block& block = writable_block(block_of(key), cells);
    if (cells == Cells::MaybeUsed) {
      for (std::size_t index = 0; index < count; ++index) {
        save_cell<T>(block, offset + index);
      }
    }
    std::copy_n(values.cells<T>().data() + done, count, block.cells.data<T>() + offset);
    if (std::uint64_t* valid = writable_validity(block, values.validity() != nullptr)) {
      copy_bits(values.validity(), done, valid, offset, count);
    }
    done += count;
  }
}

/// Readying a block takes atomic instructions, which wait for every store before them. So a batch's
/// blocks are readied first, and the cache misses of its cells then overlap.
template <class T> void ArrayColumn::scatter(Keys keys, const Chunk& values, Cells cells) {
  constexpr std::size_t batch = 256;
  const RowKey* const list = keys.list();
  const T* const from = values.cells<T>().data();
  std::array<Block*, batch> blocks; // NOLINT(*-member-init)
  for (std::size_t first = 0; first < keys.size(); first += batch) {
    const std::size_t end = std::min(keys.size(), first + batch);
    for (std::size_t index = first; index < end;) {
      const std::uint64_t number = block_of(list[index]);
      Block& block = writable_block(number, cells);
      writable_validity(block, values.validity() != nullptr);
      for (; index < end && block_of(list[index]) == number; ++index) {
        blocks[index - first] = &block;
        __builtin_prefetch(block.cells.data<T>() + offset_of(list[index]));
      }
    }
    for (std::size_t index = first; index < end; ++index) {
      Block& block = *blocks[index - first];
      const std::size_t offset = offset_of(list[index]);
      if (cells == Cells::MaybeUsed) {
        save_cell<T>(block, offset);
      }
      block.cells.data<T>()[offset] = from[index];
      if (block.validity) {
        assign_bit(block.validity.data<std::uint64_t>(), offset, !values.is_null(index));
      }
    }
  }
}

Block& ArrayColumn::writable_block(std::uint64_t number, Cells cells) {
  Block* block = blocks_.find(number);
  if (block == nullptr) {
    block =
        &blocks_.add(number, {.cells = blank_cells(type()), .dictionary = dictionary_.current()});
    new_blocks_.push_back(number);
  }
  unpack(*block, number);
  if (block->dictionary != dictionary_.current()) {
    recode(*block);
  }
  unshare(block->cells);
  if (cells == Cells::MaybeUsed && block->saved == nullptr) {
    start_saving(*block);
  }
  return *block;
}

std::uint64_t* ArrayColumn::writable_validity(Block& block, bool needed) {
  if (block.validity) {
    unshare(block.validity);
  } else if (needed) {
    block.validity = Buffer(block_words * sizeof(std::uint64_t));
    std::fill_n(block.validity.data<std::uint64_t>(), block_words, all_bits);
    has_nulls_ = true;
  }
  return block.validity.data<std::uint64_t>();
}

void ArrayColumn::pack(Block& block, const Buffer& offsets) {
  Buffer cells(offsets.size() / sizeof(std::uint16_t) * type().width());
  block.packed_offsets = offsets;
  visit_width(type(), [&]<class T>(T) {
    std::ranges::transform(block.offsets(), cells.data<T>(),
                           [&](auto offset) { return block.cells.data<T>()[offset]; });
  });
  block.cells = std::move(cells);
  ++packed_blocks_;
}

void ArrayColumn::unpack(Block& block, std::uint64_t number) {
  if (!block.packed_offsets) [[likely]] {
    return;
  }
  new_blocks_.push_back(number);
  Buffer cells = blank_cells(type());
  visit_width(type(), [&]<class T>(T) {
    const T* packed = block.cells.data<T>();
    for (const std::uint16_t offset : block.offsets()) {
      cells.data<T>()[offset] = *packed++;
    }
  });
  block.cells = std::move(cells);
  block.packed_offsets = {};
  --packed_blocks_;
}

void ArrayColumn::take_new_blocks(std::vector<std::uint64_t>& numbers) {
  numbers.insert(numbers.end(), new_blocks_.begin(), new_blocks_.end());
  new_blocks_.clear();
}

void ArrayColumn::start_saving(Block& block) {
  saving_.push_back(&block);
  block.previous_cells = pools_.of(element_of(type())).borrow();
  block.saved = new (pools_.in_use->borrow()) SavedCells;
  block.saved->in_use.fill(0);
  block.previous_had_nulls = static_cast<bool>(block.validity);
  if (block.previous_had_nulls) {
    std::copy_n(block.validity.data<std::uint64_t>(), block_words, block.saved->validity.data());
  }
}

void ArrayColumn::return_saved() {
  // Either borrow may have failed.
  for (Block* block : saving_) {
    block->packed_before.reset();
    if (block->previous_cells != nullptr) {
      pools_.of(element_of(type())).give_back(std::exchange(block->previous_cells, nullptr));
    }
    if (block->saved != nullptr) {
      pools_.in_use->give_back(std::exchange(block->saved, nullptr));
    }
  }
  saving_.clear();
}

void ArrayColumn::move(const MovedRows& moved) {
  const Array<RowKey> from = moved.from.keys();
  std::size_t done = 0;
  for_each_run(moved.to, [&](Keys to) {
    // As a list, the keys give a copy: a view would make the write copy the whole block.
    const Keys source = std::span<const RowKey>(from.data() + done, to.size());
    write(to, read(source, Version::Previous), Cells::MaybeUsed);
    done += to.size();
  });
}

Chunk ArrayColumn::encode(const Chunk& values) {
  if (dictionary_.prepare_for(values.dictionary())) {
    note_stale_blocks();
  }
  return dictionary_.translate(values);
}

void ArrayColumn::note_stale_blocks() {
  stale_blocks_.clear();
  blocks_.for_each([&](std::uint64_t number, const Block&) { stale_blocks_.push_back(number); });
  mixed_dictionaries_ = !stale_blocks_.empty();
}

void ArrayColumn::recode(Block& block) {
  if (block.packed_before) {
    recode(*block.packed_before);
  }
  if (block.saved != nullptr) {
    auto* previous = static_cast<std::uint32_t*>(block.previous_cells);
    Chunk old(type(), block_rows, block.dictionary);
    const auto codes = old.mutable_cells<std::uint32_t>();
    for (std::size_t offset = 0; offset < block_rows; ++offset) {
      codes[offset] = test_bit(block.saved->in_use.data(), offset) ? previous[offset] : 0;
    }
    std::ranges::copy(dictionary_.translate(old).cells<std::uint32_t>(), previous);
  }
  // A packed block's validity goes by offset and not by cell, so its nulls are recoded too.
  const Chunk cells(type(), block.cells.size() / sizeof(std::uint32_t), block.cells, 0,
                    block.packed_offsets ? Buffer() : block.validity, block.dictionary);
  block.cells = *dictionary_.translate(cells).whole_buffer();
  block.dictionary = dictionary_.current();
}

/// Moves blocks to the current dictionary in step with the writes, so that an old one is freed
/// without a pause.
void ArrayColumn::free_dead_strings() {
  if (stale_blocks_.empty()) {
    if (!lost_values_ || !dictionary_.has_outgrown()) {
      rows_written_ = 0;
      return;
    }
    lost_values_ = false;
    dictionary_.restart();
    note_stale_blocks();
  }
  constexpr std::size_t rows_per_block = block_rows / 4;
  constexpr std::size_t rows_per_cycle = 64;
  for (rows_written_ += rows_per_cycle; rows_written_ >= rows_per_block && !stale_blocks_.empty();
       rows_written_ -= rows_per_block) {
    Block* block = blocks_.find(stale_blocks_.back());
    if (block != nullptr && block->dictionary != dictionary_.current()) {
      recode(*block);
    }
    stale_blocks_.pop_back();
  }
  if (stale_blocks_.empty()) {
    mixed_dictionaries_ = dictionary_.keeps_foreign_blocks();
    dictionary_.note_all_live();
  }
}

bool ArrayColumn::needs_end_cycle() const { return !saving_.empty() || !stale_blocks_.empty(); }

void ArrayColumn::end_cycle(std::span<const ThinBlock> thin_blocks) {
  return_saved();
  for (const auto& [number, offsets] : thin_blocks) {
    Block* block = blocks_.find(number);
    if (block == nullptr) {
      continue;
    }
    lost_values_ = true;
    if (!offsets) {
      packed_blocks_ -= block->packed_offsets ? 1 : 0;
      blocks_.erase(number);
    } else if (!block->packed_offsets) {
      pack(*block, offsets);
    }
  }
  free_dead_strings();
}

} // namespace tickgraph
