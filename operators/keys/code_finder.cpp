#include "operators/keys/code_finder.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <bit>
#include <mutex>

namespace tickgraph {
namespace {

std::uint32_t hash_of(std::string_view text) {
  return static_cast<std::uint32_t>(XXH3_64bits(text.data(), text.size()));
}

} // namespace

Chunk CodeFinder::find(const Chunk& strings) {
  Chunk result(Type::Int, strings.size());
  result.add_nulls_of(strings);
  const auto from = strings.cells<std::uint32_t>();
  const auto to = result.mutable_cells<std::uint32_t>();
  const DictionaryPtr& source = strings.dictionary();
  // A plain dictionary is rarely seen twice.
  const bool remember = source->is_distinct();

  if (const std::shared_lock reading(mutex_); indexed_ == dictionary_->size()) {
    if (!remember) {
      for (std::size_t row = 0; row < from.size(); ++row) {
        to[row] = std::min(code_of(strings.text(row)), indexed_);
      }
      return result;
    }
    if (last_known_.size() == source->size() && last_dictionary_.lock() == source) {
      const std::uint32_t* const known = last_known_.data();
      const std::uint32_t count = indexed_;
      std::uint32_t highest = 0;
      for (std::size_t row = 0; row < from.size(); ++row) {
        const std::uint32_t code = known[from[row]];
        highest = std::max(highest, code);
        to[row] = std::min(code, count);
      }
      // What was absent from a smaller dictionary, or is unknown, has a higher mark.
      if (highest <= ~count) {
        return result;
      }
    }
  }

  const std::scoped_lock writing(mutex_);
  index_new_entries();
  if (remember) {
    last_known_ = known_.of(source);
    last_dictionary_ = source;
  }
  for (std::size_t row = 0; row < from.size(); ++row) {
    std::uint32_t unknown = ~std::uint32_t{0};
    std::uint32_t& code = remember ? last_known_[from[row]] : unknown;
    if (code > absent()) {
      code = code_of(strings.text(row));
    }
    to[row] = std::min(code, indexed_);
  }
  return result;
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
  for (const std::string_view* entries = dictionary_->entries(); indexed_ < size; ++indexed_) {
    place({hash_of(entries[indexed_]), indexed_});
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

std::uint32_t CodeFinder::code_of(std::string_view text) const {
  if (text.empty()) {
    return 0;
  }
  const std::uint32_t hash = hash_of(text);
  const std::size_t mask = slots_.size() - 1;
  for (std::size_t at = hash & mask; slots_[at].code != 0; at = (at + 1) & mask) {
    if (slots_[at].hash == hash && (*dictionary_)[slots_[at].code] == text) {
      return slots_[at].code;
    }
  }
  return absent();
}

} // namespace tickgraph
