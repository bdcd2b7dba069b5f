#pragma once

#include "operators/keys/key_grid.hpp"
#include "storage/interner.hpp"

#include <functional>
#include <span>

namespace tickgraph {

class CodeFinder;

/// Gives each distinct tuple of key values a small dense id. Null matches null and NaN matches NaN.
///
/// A tuple is packed into words, with strings as dictionary codes, so no string is hashed per row.
/// A single string key needs no hashing at all: its code indexes an array. So does any tuple
/// of codes and integers, while their values lie close together.
class KeyTable {
public:
  using Id = std::uint32_t;
  static constexpr Id no_id = ~Id{0};

  /// Throws for a column that cannot be a key.
  explicit KeyTable(std::span<const Field> fields);

  /// `keys` has a chunk of `count` rows for each column.
  void find_or_add(std::span<const Chunk> keys, std::size_t count, Id* ids);
  /// The same, but gives `no_id` for a key that is not there.
  /// Threads: any number at once, while none changes the table.
  void find(std::span<const Chunk> keys, std::size_t count, Id* ids) const;
  /// Indexes the keys' strings now, so that no later `find` pauses to do it. Cost: by all of them.
  void prepare_to_find() const;

  /// All ids are below this.
  [[nodiscard]] std::size_t id_bound() const { return in_use_.size(); }
  [[nodiscard]] std::size_t size() const { return in_use_.size() - free_ids_.size(); }
  /// Forgets the other keys, with their strings, and reuses their ids. Cost: by all keys.
  void keep_only(const std::function<bool(Id)>& keep);
  /// `keep_only`, but only once so many keys are dead that each pays a constant share. At most
  /// `live` keys pass `keep`.
  template <class Keep> void sweep(std::size_t live, Keep keep) {
    if (size() > 2 * live + 1024 + id_bound() / 8) {
      keep_only(keep);
    }
  }

private:
  struct KeyColumn {
    Type type;
    std::size_t word;
    std::size_t shift;
    std::uint64_t mask;
    /// What a string key's codes refer to: the first distinct dictionary that arrived, for as long
    /// as no other does, and after that the interner's.
    DictionaryPtr dictionary{};
    std::unique_ptr<Interner> interner{};
    /// For `dictionary`.
    std::shared_ptr<CodeFinder> finder{};
  };

  struct Slot {
    /// One word of a key that fits here, otherwise its hash.
    std::uint64_t tag;
    /// Of such a key, its nulls or its other, short word.
    std::uint32_t rest;
    Id id;
  };

  Chunk codes_of(KeyColumn& column, const Chunk& strings);
  void own_strings(KeyColumn& column);
  Buffer pack_all(std::span<const Chunk> keys, std::size_t count) const;
  void pack(std::size_t index, const Chunk& values, std::uint64_t* packed) const;
  void look_up_codes(const Chunk& codes, Id* ids);
  void find_codes(const Chunk& codes, Id* ids) const;
  /// Takes strings as our codes. Returns whether all keys were there.
  bool find_on_grid(std::span<const Chunk> keys, std::size_t count, Id* ids) const;
  /// For the keys that `find_on_grid` missed. Returns false if they made it give up the grid.
  bool add_on_grid(const std::uint64_t* packed, std::size_t count, Id* ids);
  [[nodiscard]] std::optional<std::uint64_t> word_of(const std::uint64_t* key,
                                                     std::size_t column) const;
  void note_on_grid(const std::uint64_t* key);
  [[nodiscard]] KeyGrid::Place place_of(const std::uint64_t* key) const;
  /// Gives a key that is absent the id `on_absent(key, slot index)`.
  template <bool OneWord, class OnAbsent>
  void probe(const std::uint64_t* packed, std::size_t count, Id* ids, OnAbsent on_absent) const;
  [[nodiscard]] Slot slot_for(const std::uint64_t* key, Id id) const;
  [[nodiscard]] std::size_t home_of(const Slot& slot) const;
  Id add_key(const std::uint64_t* key);
  /// After keys have gone, or their codes have changed.
  void measure_grid();
  void rebuild_index();
  void rebuild_slots();

  std::vector<KeyColumn> columns_;
  /// A packed key is the words of the values, then a bit for each null.
  std::size_t value_words_ = 0;
  std::size_t key_words_ = 0;
  bool by_code_;
  bool may_use_grid_;

  Array<std::uint64_t> keys_;
  Array<bool> in_use_;
  Array<Id> free_ids_;
  Array<Slot> slots_;
  /// In place of `slots_`: the ids by place on the grid, or else null's id and then those by code.
  Array<Id> ids_by_place_;
  KeyGrid grid_;
};

} // namespace tickgraph
