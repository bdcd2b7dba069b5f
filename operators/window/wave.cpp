#include "operators/window/wave.hpp"

#include "operators/operator.hpp"

namespace tickgraph::window {

Wave::Wave(RowSet rows, Array<GroupId> groups, Array<std::uint32_t>& counts,
           std::vector<Buffer>& buffers, Executor& executor)
    : rows_(std::move(rows)), buffers_(buffers), executor_(executor), slots_(std::move(groups)) {
  if (rows_.size() < parallel_rows) {
    parts_ = {rows_};
  } else {
    // Few parts, since each writes to every group's slots, and shares cache lines at their ends.
    const Segments segments(rows_, std::bit_floor(rows_.size() / 4));
    parts_.resize(segments.size());
    for (std::size_t part = 0; part < parts_.size(); ++part) {
      parts_[part] = segments[part];
    }
  }
  std::uint32_t* const next = counts.data();
  runs_.reserve(std::min(counts.size(), slots_.size()));
  for (const GroupId group : slots_) {
    if (next[group]++ == 0) [[unlikely]] {
      runs_.push_back({group, 0, 0});
    }
  }
  std::uint32_t first = 0;
  for (Run& run : runs_) {
    run.first = first;
    run.count = next[run.group];
    first += std::exchange(next[run.group], first);
  }
  for (std::uint32_t& slot : slots_) {
    slot = next[slot]++;
  }
  for (const Run& run : runs_) {
    next[run.group] = 0;
  }
}

void Wave::for_each_part(
    const std::function<void(std::size_t, Keys, std::span<const std::uint32_t>)>& visit) const {
  executor_.run_if(true, parts_.size(), [&](std::size_t part) {
    const std::uint32_t* slots = slots_.data() + (part > 0 ? rows_.rank(parts_[part].first()) : 0);
    for_each_run(parts_[part], [&](Keys keys) {
      visit(part, keys, {slots, keys.size()});
      slots += keys.size();
    });
  });
}

Buffer Wave::cells() const {
  const std::size_t bytes = slots_.size() * sizeof(std::int64_t);
  const auto unused = std::ranges::find(buffers_, false, &Buffer::is_shared);
  if (unused == buffers_.end()) {
    return buffers_.emplace_back(bytes);
  }
  if (unused->size() < bytes) {
    *unused = Buffer(bytes);
  }
  return *unused;
}

Chunk Wave::keys() const {
  return by_slot(Type::Long, [](Keys keys) {
    Chunk chunk(Type::Long, keys.size());
    keys.copy_to(chunk.mutable_cells<RowKey>().data());
    return chunk;
  });
}

Chunk Wave::read(const Input& input) const {
  if (!input.type().is_coded()) {
    return by_slot(input.type(), [&](Keys keys) { return input.read(keys); });
  }
  std::vector<Chunk> parts;
  for_each_run(rows_, [&](Keys keys) { parts.push_back(input.read(keys)); });
  Array<std::uint32_t> rows(slots_.size());
  for (std::uint32_t row = 0; row < rows.size(); ++row) {
    rows[slots_[row]] = row;
  }
  return Chunk::concat(input.type(), parts).take(rows);
}

Chunk Wave::by_slot(Type type, const std::function<Chunk(Keys)>& read) const {
  Chunk sorted(type, slots_.size(), cells(), 0, {}, nullptr);
  std::vector<Array<std::uint32_t>> nulls(parts_.size());
  for_each_part([&](std::size_t part, Keys keys, std::span<const std::uint32_t> slots) {
    const Chunk values = read(keys);
    std::uint64_t* const to = sorted.mutable_cells<std::uint64_t>().data();
    const std::uint64_t* from = values.cells<std::uint64_t>().data();
    for (const std::uint32_t slot : slots) {
      to[slot] = *from++;
    }
    for (std::size_t row = 0; values.validity() != nullptr && row < slots.size(); row += 64) {
      const std::uint64_t missing = ~values.validity()[row / 64];
      for_each_set_bit(&missing, std::min<std::size_t>(64, slots.size() - row),
                       [&](std::size_t bit) { nulls[part].push_back(slots[row + bit]); });
    }
  });
  for (const Array<std::uint32_t>& slots : nulls) {
    std::uint64_t* const valid = slots.empty() ? nullptr : sorted.mutable_validity();
    for (const std::uint32_t slot : slots) {
      clear_bit(valid, slot);
    }
  }
  return sorted;
}

void Wave::write(const Chunk& results, Output& output, Cells cells) const {
  // Threads gather, and one writes, which for whole blocks is handing over a pointer.
  std::vector<std::vector<Chunk>> gathered(parts_.size());
  for_each_part([&](std::size_t part, Keys /*keys*/, std::span<const std::uint32_t> slots) {
    gathered[part].push_back(narrowed(results.take(slots), output.function().result.type));
  });
  for (std::size_t part = 0; part < parts_.size(); ++part) {
    auto values = gathered[part].begin();
    for_each_run(parts_[part], [&](Keys keys) { output.write(keys, *values++, cells); });
  }
}

} // namespace tickgraph::window
