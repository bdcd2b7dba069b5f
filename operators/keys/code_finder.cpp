#include "operators/keys/code_finder.hpp"

#include "storage/text_hash.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <mutex>

namespace tickgraph {
namespace {

constexpr std::size_t group_size = 64;

} // namespace

Chunk CodeFinder::find(const Chunk& strings) {
  const DictionaryPtr& source = strings.dictionary();
  if (const std::shared_lock reading(mutex_); is_ready_for(source)) {
    return translate(strings);
  }
  const std::scoped_lock writing(mutex_);
  index_new_entries();
  if (source->is_distinct()) {
    last_known_ = known_.of(source);
    last_dictionary_ = source;
  }
  return translate(strings);
}

void CodeFinder::prepare() {
  const std::scoped_lock writing(mutex_);
  index_new_entries();
}

bool CodeFinder::is_ready_for(const DictionaryPtr& source) const {
  return indexed_ == dictionary_->size() &&
         (!source->is_distinct() ||
          (last_known_.size() == source->size() && last_dictionary_.lock() == source));
}

Chunk CodeFinder::translate(const Chunk& strings) const {
  const std::size_t size = strings.size();
  Chunk result(Type::Int, size);
  result.add_nulls_of(strings);
  const std::uint32_t* const from = strings.cells<std::uint32_t>().data();
  std::uint32_t* const to = result.mutable_cells<std::uint32_t>().data();
  // A plain dictionary is rarely seen twice.
  std::uint32_t* const known = strings.dictionary()->is_distinct() ? last_known_.data() : nullptr;
  std::uint32_t highest = 0;
  if (known == nullptr) {
    std::fill_n(to, size, highest = unknown);
  }
  for (std::size_t row = 0; known != nullptr && row < size; ++row) {
    to[row] = std::atomic_ref(known[from[row]]).load(std::memory_order_relaxed);
    highest = std::max(highest, to[row]);
  }

  std::array<std::size_t, group_size> rows;    // NOLINT(*-member-init)
  std::array<std::uint32_t, group_size> codes; // NOLINT(*-member-init)
  for (std::size_t row = 0; highest > absent() && row < size;) {
    std::size_t count = 0;
    for (; row < size && count < group_size; ++row) {
      rows[count] = row;
      codes[count] = from[row];
      count += to[row] > absent() ? 1 : 0;
    }
    search(strings.dictionary()->entries(), std::span(codes).first(count));
    for (std::size_t index = 0; index < count; ++index) {
      to[rows[index]] = codes[index];
      if (known != nullptr) {
        std::atomic_ref(known[from[rows[index]]]).store(codes[index], std::memory_order_relaxed);
      }
    }
  }
  if (highest >= indexed_) {
    std::transform(to, to + size, to, [end = indexed_](auto code) { return std::min(code, end); });
  }
  return result;
}

/// Each pass asks for the memory that the next one reads, so that the cache misses overlap.
void CodeFinder::search(const std::string_view* entries, std::span<std::uint32_t> codes) const {
  const std::string_view* const ours = dictionary_->entries();
  const std::size_t mask = slots_.size() - 1;
  std::array<std::uint32_t, group_size> hashes; // NOLINT(*-member-init)
  std::array<std::size_t, group_size> places;   // NOLINT(*-member-init)
  const auto next_candidate = [&](std::size_t at, std::uint32_t hash) {
    while (slots_[at & mask].code != 0 && slots_[at & mask].hash != hash) {
      ++at;
    }
    return at & mask;
  };
  for (const std::uint32_t code : codes) {
    __builtin_prefetch(entries[code].data());
  }
  for (std::size_t index = 0; index < codes.size(); ++index) {
    hashes[index] = hash_of(entries[codes[index]]);
    __builtin_prefetch(&slots_[hashes[index] & mask]);
  }
  for (std::size_t index = 0; index < codes.size(); ++index) {
    places[index] = next_candidate(hashes[index], hashes[index]);
    __builtin_prefetch(&ours[slots_[places[index]].code]);
  }
  for (std::size_t index = 0; index < codes.size(); ++index) {
    __builtin_prefetch(ours[slots_[places[index]].code].data());
  }
  for (std::size_t index = 0; index < codes.size(); ++index) {
    const std::string_view text = entries[codes[index]];
    std::size_t at = places[index];
    while (slots_[at].code != 0 && ours[slots_[at].code] != text) {
      at = next_candidate(at + 1, hashes[index]);
    }
    codes[index] = slots_[at].code != 0 || text.empty() ? slots_[at].code : absent();
  }
}

void CodeFinder::index_new_entries() {
  const std::uint32_t size = dictionary_->size();
  if (2 * std::size_t{size} > slots_.size()) {
    for (const Slot slot :
         std::exchange(slots_, Array<Slot>(std::bit_ceil(2 * std::size_t{size})))) {
      if (slot.code != 0) {
        place(slot);
      }
    }
  }
  const std::string_view* const entries = dictionary_->entries();
  std::array<std::uint32_t, group_size> hashes; // NOLINT(*-member-init)
  while (indexed_ < size) {
    const auto group = std::span(hashes).first(std::min<std::size_t>(group_size, size - indexed_));
    for (std::size_t index = 0; index < group.size(); ++index) {
      group[index] = hash_of(entries[indexed_ + index]);
      __builtin_prefetch(&slots_[group[index] & (slots_.size() - 1)]);
    }
    for (const std::uint32_t hash : group) {
      place({hash, indexed_++});
    }
  }
}

void CodeFinder::place(Slot slot) {
  const std::size_t mask = slots_.size() - 1;
  std::size_t at = slot.hash & mask;
  while (slots_[at].code != 0) {
    at = (at + 1) & mask;
  }
  slots_[at] = slot;
}

} // namespace tickgraph
