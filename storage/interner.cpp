#include "storage/interner.hpp"

#include "storage/text_hash.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

namespace tickgraph {
namespace {

constexpr std::uint32_t unknown_code = ~std::uint32_t{0};
constexpr std::size_t group_size = 64;

/// As `==`, without a call or a read beyond the ends for the short texts that most keys are.
bool are_equal(std::string_view left, std::string_view right) {
  const std::size_t size = left.size();
  if (size != right.size() || size < 4 || size > 16) {
    return left == right;
  }
  const auto have_equal_ends = [&]<std::size_t Width>() {
    return std::memcmp(left.data(), right.data(), Width) == 0 &&
           std::memcmp(left.data() + size - Width, right.data() + size - Width, Width) == 0;
  };
  return size < 8 ? have_equal_ends.operator()<4>() : have_equal_ends.operator()<8>();
}

/// Each pass asks for the memory that the next one reads, so that the cache misses overlap.
/// GCC drops a call of a function that only prefetches, unless it is inlined first.
template <class Slots>
[[gnu::always_inline]] inline void prefetch_matches(std::span<const std::uint32_t> hashes,
                                                    const Slots& slots,
                                                    const std::string_view* entries) {
  const std::size_t mask = slots.size() - 1;
  std::array<std::uint32_t, group_size> codes; // NOLINT(*-member-init)
  for (std::size_t i = 0; i < hashes.size(); ++i) {
    std::size_t at = hashes[i] & mask;
    while (slots[at].code != 0 && slots[at].hash != hashes[i]) {
      at = (at + 1) & mask;
    }
    codes[i] = slots[at].code;
    __builtin_prefetch(&entries[codes[i]]);
  }
  for (const std::uint32_t code : std::span(codes).first(hashes.size())) {
    __builtin_prefetch(entries[code].data());
    __builtin_prefetch(entries[code].data() + entries[code].size());
  }
}

} // namespace

Interner::Interner()
    : dictionary_(std::make_shared<Dictionary>(true)), known_codes_(unknown_code) {}

void Interner::reserve(std::size_t more) {
  const std::size_t needed = 2 * (size() + more);
  if (needed <= slots_.size()) {
    return;
  }
  Array<Slot> larger(std::bit_ceil(needed));
  const std::size_t mask = larger.size() - 1;
  for (const Slot slot : slots_) {
    if (slot.code != 0) {
      std::size_t at = slot.hash & mask;
      while (larger[at].code != 0) {
        at = (at + 1) & mask;
      }
      larger[at] = slot;
    }
  }
  slots_ = std::move(larger);
}

std::uint32_t Interner::find_or_add(std::string_view text, std::uint32_t hash) {
  if (text.empty()) {
    return 0;
  }
  const std::size_t mask = slots_.size() - 1;
  for (std::size_t at = hash & mask;; at = (at + 1) & mask) {
    Slot& slot = slots_[at];
    if (slot.code == 0) {
      slot = {hash, dictionary_->append(text)};
      return slot.code;
    }
    if (slot.hash == hash && are_equal((*dictionary_)[slot.code], text)) {
      return slot.code;
    }
  }
}

std::uint32_t Interner::intern(std::string_view text) {
  reserve(1);
  return find_or_add(text, hash_of(text));
}

void Interner::intern(std::span<const std::string_view> texts, std::uint32_t* codes) {
  std::array<std::uint32_t, group_size> hashes; // NOLINT(*-member-init)
  for (std::size_t first = 0; first < texts.size(); first += group_size) {
    const auto group = texts.subspan(first, std::min(group_size, texts.size() - first));
    reserve(group.size());
    const std::size_t mask = slots_.size() - 1;
    for (std::size_t i = 0; i < group.size(); ++i) {
      hashes[i] = hash_of(group[i]);
      __builtin_prefetch(&slots_[hashes[i] & mask]);
    }
    if (size() > block_rows) {
      prefetch_matches(std::span(hashes).first(group.size()), slots_, entries());
    }
    for (std::size_t i = 0; i < group.size(); ++i) {
      codes[first + i] = find_or_add(group[i], hashes[i]);
    }
  }
}

Chunk Interner::recode(const Chunk& chunk) {
  Chunk result(chunk.type(), chunk.size(), dictionary_);
  result.add_nulls_of(chunk);
  const auto from = chunk.cells<std::uint32_t>();
  const auto to = result.mutable_cells<std::uint32_t>();
  // A plain dictionary is rarely seen twice, and a small one pays only for many rows.
  // One that is far larger than ours is not worth a slot for each of its codes.
  const std::size_t entry_count = chunk.dictionary()->size();
  const bool remember = chunk.dictionary()->is_distinct() &&
                        (entry_count > 16 || from.size() > 64) &&
                        entry_count <= 32 * (size() + from.size());
  const auto known = remember ? known_codes_.of(chunk.dictionary()) : std::span<std::uint32_t>();
  if (remember && chunk.validity() == nullptr) {
    std::uint32_t highest = 0;
    for (std::size_t row = 0; row < from.size(); ++row) {
      const std::uint32_t code = known[from[row]];
      to[row] = code;
      highest = std::max(highest, code);
    }
    if (highest != unknown_code) {
      return result;
    }
  }

  std::array<std::string_view, group_size> texts;
  std::array<std::uint32_t, group_size> rows;  // NOLINT(*-member-init)
  std::array<std::uint32_t, group_size> codes; // NOLINT(*-member-init)
  std::size_t waiting = 0;
  const auto intern_waiting = [&] {
    intern(std::span(texts).first(waiting), codes.data());
    for (std::size_t i = 0; i < waiting; ++i) {
      to[rows[i]] = codes[i];
      if (remember) {
        known[from[rows[i]]] = codes[i];
      }
    }
    waiting = 0;
  };
  const std::string_view* entries = chunk.dictionary()->entries();
  for (std::uint32_t row = 0; row < from.size(); ++row) {
    to[row] = chunk.is_null(row) ? 0 : remember ? known[from[row]] : unknown_code;
    if (to[row] == unknown_code) {
      texts[waiting] = entries[from[row]];
      __builtin_prefetch(texts[waiting].data());
      rows[waiting] = row;
      if (++waiting == group_size) {
        intern_waiting();
      }
    }
  }
  intern_waiting();
  return result;
}

} // namespace tickgraph
