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
  /// Indexes the dictionary, which `find` otherwise does when it first needs to.
  void prepare();

private:
  static constexpr std::uint32_t unknown = ~std::uint32_t{0};

  struct Slot {
    std::uint32_t hash;
    std::uint32_t code; ///< 0 in a free slot: the empty string needs no slot.
  };

  /// The mark, in `known_`, of a string that is not among those indexed now. A higher mark is from
  /// a smaller dictionary, or says that the string was never looked for.
  [[nodiscard]] std::uint32_t absent() const { return ~indexed_; }
  [[nodiscard]] bool is_ready_for(const DictionaryPtr& source) const;
  void index_new_entries();
  void place(Slot slot);
  [[nodiscard]] Chunk translate(const Chunk& strings) const;
  /// Replaces a few codes among `entries` with ours, or with `absent()`.
  void search(const std::string_view* entries, std::span<std::uint32_t> codes) const;

  DictionaryPtr dictionary_;
  std::shared_mutex mutex_;
  Array<Slot> slots_ = Array<Slot>(16);
  std::uint32_t indexed_ = 1;
  CodeMap<std::uint32_t> known_{unknown};
  /// The part of `known_` that was used last, which threads read and fill under a shared lock.
  std::weak_ptr<const Dictionary> last_dictionary_;
  std::span<std::uint32_t> last_known_;
};

} // namespace tickgraph
