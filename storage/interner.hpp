#pragma once

#include "storage/code_map.hpp"

#include <tickgraph/chunk.hpp>

#include <optional>

namespace tickgraph {

/// Owns a dictionary in which equal strings have one code. For one thread at a time.
class Interner {
public:
  Interner();

  std::uint32_t intern(std::string_view text);
  /// The same for many strings, with their cache misses overlapped.
  void intern(std::span<const std::string_view> texts, std::uint32_t* codes);
  /// The same rows as a coded chunk, in this dictionary. Nulls get code 0.
  /// Cost: a string of a distinct dictionary is hashed only the first time that it is seen.
  Chunk recode(const Chunk& chunk);

  [[nodiscard]] DictionaryPtr dictionary() const { return dictionary_; }
  [[nodiscard]] std::size_t size() const { return dictionary_->size(); }
  [[nodiscard]] const std::string_view* entries() const { return dictionary_->entries(); }

private:
  struct Slot {
    std::uint32_t hash;
    std::uint32_t code; ///< 0 in a free slot: the empty string needs no slot.
  };

  std::uint32_t find_or_add(std::string_view text, std::uint32_t hash);
  void reserve(std::size_t more);

  std::shared_ptr<Dictionary> dictionary_;
  Array<Slot> slots_;
  CodeMap<std::uint32_t> known_codes_;
};

} // namespace tickgraph
