#pragma once

#include "storage/code_map.hpp"

#include <tickgraph/chunk.hpp>

#include <shared_mutex>

namespace tickgraph {

/// Finds the strings of other dictionaries in a distinct one, which may grow, and adds none to it.
/// Threads: any number at once.
class CodeFinder {
public:
  explicit CodeFinder(DictionaryPtr dictionary) : dictionary_(std::move(dictionary)) {}

  /// The codes of `strings` as ints, with their nulls. An absent string gets a code beyond the
  /// last. Cost: a string of a distinct dictionary is hashed once, or if it is absent, once for
  /// each size of the dictionary.
  [[nodiscard]] Chunk find(const Chunk& strings);

private:
  struct Slot {
    std::uint32_t hash;
    std::uint32_t code; ///< 0 in a free slot: the empty string needs no slot.
  };

  /// The entries of `known_` that are not below `indexed_` mean that nothing is known, except this
  /// one: the string is not among those indexed now.
  [[nodiscard]] std::uint32_t absent() const { return ~indexed_; }
  void index_new_entries();
  void place(Slot slot);
  [[nodiscard]] std::uint32_t code_of(std::string_view text) const;

  DictionaryPtr dictionary_;
  std::shared_mutex mutex_;
  Array<Slot> slots_ = Array<Slot>(16);
  std::uint32_t indexed_ = 1;
  CodeMap<std::uint32_t> known_{~std::uint32_t{0}};
  /// The part of `known_` that was used last, which readers can use under a shared lock.
  std::weak_ptr<const Dictionary> last_dictionary_;
  std::span<std::uint32_t> last_known_;
};

} // namespace tickgraph
